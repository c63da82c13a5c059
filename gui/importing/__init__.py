"""The questions asked while a file is opened: how to read it, and what to do about its jumps."""
