"""What makes the models quick. Every use of PyTensor's and nutpie's internals is in this folder."""
