"""What the knowledge says: which sentence fits, what answer is due, and what supports a claim."""
