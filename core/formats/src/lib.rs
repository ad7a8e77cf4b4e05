//! Files to and from the document.
