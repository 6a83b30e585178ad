from dsh_plan.cli import main

main()
