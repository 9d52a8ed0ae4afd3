"""Training the parser: its labelled sentences, their variants, and the fitting."""
