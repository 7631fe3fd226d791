"""A corrupt file must end in a named error, or in the values that another reader sees."""
