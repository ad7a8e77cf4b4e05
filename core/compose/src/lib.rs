//! Tokens, form and sampling.
