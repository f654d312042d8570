//! OpenBLAS's routines as contenders.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tilewright::toolchain::Toolchain;

use crate::kernel::Kernel;
use crate::race::{Contender, Side};

/// The contender's name.
pub const NAME: &str = "OpenBLAS";

/// The routine that does a kernel's work.
pub struct Routine {
    pub kernel: &'static str,
    symbol: &'static str,
    /// In terms of the kernel's variables.
    arguments: &'static str,
}

/// LAPACK stores by columns, so its upper triangle is Cholesky's lower one.
pub const ROUTINES: [Routine; 6] = [
    Routine {
        kernel: "gemm",
        symbol: "cblas_dgemm",
        arguments: "ROW_MAJOR, PLAIN, PLAIN, m, n, p, alpha, A, p, B, n, beta, C, n",
    },
    Routine {
        kernel: "syrk",
        symbol: "cblas_dsyrk",
        arguments: "ROW_MAJOR, LOWER, PLAIN, n, p, alpha, A, p, 1.0, C, n",
    },
    Routine {
        kernel: "syr2k",
        symbol: "cblas_dsyr2k",
        arguments: "ROW_MAJOR, LOWER, PLAIN, n, p, 1.0, A, p, B, p, 1.0, C, n",
    },
    Routine {
        kernel: "trmm",
        symbol: "cblas_dtrmm",
        arguments: "ROW_MAJOR, LEFT, UPPER, PLAIN, UNIT, m, n, 1.0, U, m, B, n",
    },
    Routine {
        kernel: "symm",
        symbol: "cblas_dsymm",
        arguments: "ROW_MAJOR, LEFT, LOWER, m, n, 1.0, S, m, B, n, 1.0, C, n",
    },
    Routine { kernel: "cholesky", symbol: "dpotrf_", arguments: "\"U\", &n, L, &n, &(int){0}, 1L" },
];

const DESCRIBE: &str = r#"
int main(void) {
  char *(*core)(void) = dlsym(library, "openblas_get_corename");
  printf("%s; core: %s", ((char *(*)(void))routine)(), core());
}
"#;

/// A shared library, and the compiler for calls into it.
pub struct OpenBlas {
    library: PathBuf,
    toolchain: Toolchain,
}

impl OpenBlas {
    pub fn new(library: &Path, toolchain: &Toolchain) -> Self {
        let mut toolchain = toolchain.clone();
        // Later standards have no calls without a prototype.
        toolchain.flags.push("-std=gnu17".into());
        Self { library: library.to_owned(), toolchain }
    }

    /// Its version, and the core that it takes this processor for.
    pub fn describe(&self, scratch: &Path) -> Result<String> {
        let [source, program] = ["describe.c", "describe"].map(|name| scratch.join(name));
        fs::write(&source, self.loader("openblas_get_config") + DESCRIBE)?;
        let built = self.toolchain.run(|command| command.arg(&source).arg("-o").arg(&program))?;
        ensure!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        let ran = Command::new(program).output()?;
        let complaint = String::from_utf8_lossy(&ran.stderr);
        ensure!(ran.status.success(), "{}; name the library with --openblas", complaint.trim());
        Ok(String::from_utf8_lossy(&ran.stdout).into_owned())
    }

    /// A call of the routine for this kernel.
    pub fn contender(&self, kernel: &Kernel) -> Contender {
        let routine = ROUTINES.iter().find(|routine| routine.kernel == kernel.region.name);
        let code = routine.context("has no such routine").map(|routine| {
            let call = format!("routine({});", routine.arguments);
            kernel.running(&self.loader(routine.symbol), &call)
        });
        let toolchain = self.toolchain.clone();
        Contender { name: NAME.into(), side: Side::Peer, toolchain, code, tool_seconds: None }
    }

    fn loader(&self, symbol: &str) -> String {
        let (library, loader) = (&self.library, include_str!("loader.c"));
        format!("#define LIBRARY {library:?}\n#define SYMBOL {symbol:?}\n{loader}")
    }
}
