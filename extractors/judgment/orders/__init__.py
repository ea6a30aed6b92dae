"""A verdict, parsed once into orders. Charges, sentences, sums and the outcome are all read from those."""
