//! Finds the public data sets that some tests use. They lie in `shared/data`, beside the checkout.

use std::{
    io::{Write, stderr},
    path::{Path, PathBuf},
};

/// `None` tells the user that the test is skipped. With `CI=true`, missing data fails the test instead.
pub fn find(path: &str) -> Option<PathBuf> {
    let found = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(path);
    if found.exists() {
        return Some(found);
    }
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{} is missing", found.display());
    // The test runner would hide what `eprintln!` writes.
    let test = std::thread::current();
    writeln!(stderr(), "SKIPPED {}: it needs ../shared/data/{path}", test.name().unwrap_or_default()).ok();
    None
}
