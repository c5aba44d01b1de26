"""The workflow's steps: each loads its inputs, calls the library and saves the result."""
