"""Words, sentences, and the measures made of them."""
