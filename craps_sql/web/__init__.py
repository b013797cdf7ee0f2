"""The browser's side of the library: requests in, pages out."""
