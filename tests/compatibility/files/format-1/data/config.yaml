maxPackageSize: 6
notify:
  sound: false
