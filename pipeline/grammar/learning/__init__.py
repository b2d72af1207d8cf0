"""What is learned from the treebank: rules, guides and the ranker's features."""
