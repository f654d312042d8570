//! Links libisl, or says how to get it.

use std::env;
use std::process::Command;

/// gcc itself needs the first, so many systems have it without the development package.
const LIBRARIES: [&str; 2] = ["libisl.so.23", "libisl.so"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if pkg_config::Config::new().atleast_version("0.25").probe("isl").is_ok() {
        return;
    }
    match LIBRARIES.into_iter().find(|name| linker_finds(name)) {
        Some(name) => println!("cargo::rustc-link-lib=dylib:+verbatim={name}"),
        None => println!(
            "cargo::error=Tilewright needs the isl library, 0.25 or later. Install libisl-dev \
             (Debian, Ubuntu), isl-devel (Fedora), libisl (Arch) or isl (conda-forge). For one in \
             a place of your own, set PKG_CONFIG_PATH to its lib/pkgconfig."
        ),
    }
}

fn linker_finds(library: &str) -> bool {
    let linker = env::var_os("RUSTC_LINKER").unwrap_or_else(|| "cc".into());
    let answer = Command::new(linker).arg(format!("-print-file-name={library}")).output();
    // A name that is not found comes back as it is.
    answer.is_ok_and(|answer| answer.stdout.contains(&b'/'))
}
