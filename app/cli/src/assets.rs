//! The site's files, which the build script has put inside the program.

use include_dir::{Dir, File, include_dir};

static SITE: Dir<'_> = include_dir!("$OUT_DIR/site");

/// The file at a path such as `models/pop.cvw`.
pub fn get(path: &str) -> Option<&'static [u8]> {
    SITE.get_file(path).map(File::contents)
}
