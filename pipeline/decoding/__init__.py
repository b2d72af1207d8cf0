"""Writing replies token by token: what is asked, what comes back, and the batch between."""
