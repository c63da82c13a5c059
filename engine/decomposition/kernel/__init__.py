"""The compiled code: sifting and noise. It works on raw pointers, and releases the interpreter lock."""
