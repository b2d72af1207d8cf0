"""The Ranker page's subjects, views and figures."""
