//! Links libisl.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let development_package = pkg_config::Config::new().atleast_version("0.25").probe("isl");
    if development_package.is_err() {
        // gcc itself needs this file, so Debian and Ubuntu have it without the -dev package.
        println!("cargo::rustc-link-lib=dylib:+verbatim=libisl.so.23");
    }
}
