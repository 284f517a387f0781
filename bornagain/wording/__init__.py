"""Every sentence, condition and number that a person reads, made from results."""
