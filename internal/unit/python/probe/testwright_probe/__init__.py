"""The part of testwright that runs inside the interpreter of the code under test."""
