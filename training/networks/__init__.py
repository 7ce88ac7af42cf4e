"""The networks: encoders that turn a photo into features, and heads that read the features."""
