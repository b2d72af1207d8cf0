"""The Teach page's views."""
