"""True chances, with no sampling."""
