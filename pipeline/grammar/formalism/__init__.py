"""Feature structures, rules, logical forms and the lexicon, and the treebank that they describe."""
