"""How hard an issue is: a tier from scored questions and the rules of a criteria file."""
