//! The peers that this machine has.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};
use tilewright::ir::Routine;
use tilewright::toolchain::{Language, Toolchain};

use crate::kernel::Kernel;
use crate::pluto::Pluto;
use crate::race::{Contender, Side};

const POLLY: &[&str] = &["-mllvm", "-polly"];
const PARALLEL_POLLY: &[&str] = &["-mllvm", "-polly", "-mllvm", "-polly-parallel"];
/// A worker gives OpenMP and more than one core only to code that mentions this pragma.
const POLLY_THREADS: &str = "/* Polly adds what amounts to #pragma omp parallel. */\n";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Choice {
    /// Only the one turn of gcc's build that gives the reference results
    None,
    Gcc,
    All,
}

// Which peers to time, and where they are.
#[derive(Args)]
pub struct Peers {
    /// Which peers to time
    #[arg(long = "peers", value_enum, default_value_t = Choice::All)]
    choice: Choice,
    /// The gcc to compare with
    #[arg(long, env = "GCC", default_value = "gcc")]
    gcc: OsString,
    /// The gfortran to compare with
    #[arg(long, env = "GFORTRAN", default_value = "gfortran")]
    gfortran: OsString,
    /// The clang to compare with, and to run Polly
    #[arg(long, env = "CLANG", default_value = "clang")]
    clang: OsString,
    /// Pluto's driver
    #[arg(long, env = "POLYCC", default_value = "polycc")]
    polycc: PathBuf,
}

/// A compiler with its flags, and what it is given.
pub struct Peer {
    pub name: String,
    toolchain: Toolchain,
    feed: Feed,
}

#[derive(Clone)]
enum Feed {
    Original,
    /// The original, which the compiler will make parallel.
    Threaded,
    Pluto(Pluto),
}

impl Peers {
    /// Whether any peer is to be timed in earnest.
    pub fn are_wanted(&self) -> bool {
        self.choice != Choice::None
    }

    /// Plain gcc, and the other peers that work here. Prints each one's version, or its absence.
    pub fn installed(
        &self,
        language: Language,
        flags: &[OsString],
        threads: usize,
    ) -> Result<(Toolchain, Vec<Peer>)> {
        let peer = |name: &str, compiler: &OsString, more: &[&str], feed| {
            let flags = flags.iter().cloned().chain(more.iter().map(OsString::from));
            Peer { name: name.into(), toolchain: Toolchain::new(compiler.clone(), flags), feed }
        };
        if language == Language::Fortran {
            let gfortran = peer("gfortran", &self.gfortran, &[], Feed::Original).toolchain;
            println!("gfortran: {}", gfortran.version()?);
            return Ok((gfortran, Vec::new()));
        }
        let gcc = peer("gcc", &self.gcc, &[], Feed::Original).toolchain;
        println!("gcc: {}", gcc.version()?);
        if self.choice != Choice::All {
            return Ok((gcc, Vec::new()));
        }
        // Those that tend to win go first, so that the others can be stopped sooner.
        let mut peers = Vec::new();
        for (name, parallel) in [("pluto-par", true), ("pluto", false)] {
            if parallel && threads == 1 {
                continue;
            }
            let Some(pluto) = Pluto::find(&self.polycc, parallel) else {
                println!("{name}: not installed");
                continue;
            };
            for (builder, compiler) in [("gcc", &self.gcc), ("clang", &self.clang)] {
                let feed = Feed::Pluto(pluto.clone());
                peers.push(peer(&format!("{name}+{builder}"), compiler, &[], feed));
            }
        }
        if threads > 1 {
            peers.push(peer("polly-par", &self.clang, PARALLEL_POLLY, Feed::Threaded));
        }
        peers.push(peer("polly", &self.clang, POLLY, Feed::Original));
        peers.push(peer("clang", &self.clang, &[], Feed::Original));
        peers.push(peer("gcc-512", &self.gcc, &["-mprefer-vector-width=512"], Feed::Original));
        peers.retain(|peer| {
            let version = peer.version();
            println!("{}: {}", peer.name, version.as_deref().unwrap_or("not installed"));
            version.is_some()
        });
        Ok((gcc, peers))
    }
}

impl Peer {
    /// Its compiler's version, if that takes its flags.
    fn version(&self) -> Option<String> {
        let empty_file = ["-S", "-o", "-", "-x", "c", "-"];
        let compiled = self.toolchain.run(|command| command.args(empty_file)).ok()?;
        self.toolchain.version().ok().filter(|_| compiled.status.success())
    }
}

/// Each peer's code for a kernel.
pub fn contenders(peers: &[Peer], kernel: &Kernel) -> Vec<Contender> {
    let original = Routine::original(&kernel.restricted());
    let folder = Path::new(".").join(&kernel.entry.path).with_file_name("");
    let mut transformed = HashMap::new();
    let contenders = peers.iter().map(|peer| {
        let code = match &peer.feed {
            Feed::Original => Ok(original.clone()),
            Feed::Threaded => {
                let definitions = format!("{POLLY_THREADS}{}", original.definitions);
                Ok(Routine { definitions, ..original.clone() })
            }
            Feed::Pluto(pluto) => {
                let code = transformed.entry(pluto).or_insert_with(|| pluto.transform(kernel));
                code.as_ref().cloned().map_err(|cause| anyhow!("{cause:#}"))
            }
        };
        let mut toolchain = peer.toolchain.clone();
        toolchain.flags.extend(["-iquote".into(), folder.clone().into()]);
        Contender { name: peer.name.clone(), side: Side::Peer, toolchain, code, tool_seconds: None }
    });
    contenders.collect()
}
