//! `import "blocking" as blocking;` runs `blocking.rhai` from the importing file's folder, and
//! offers its functions.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rhai::{Dynamic, Engine, EvalAltResult, Module, ModuleResolver, Position, Scope};

use super::Recipe;
use super::engine::{TEXT_BYTES, compile};
use super::error::{Outcome, Problem};
use super::session::Session;

const DEEPEST: usize = 8;

/// A recipe's text. Of one that is too long, enough to tell.
pub fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(2 * TEXT_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

impl Recipe {
    /// The texts of the files that it may import, at any depth. Which ones a run does import
    /// depends on its choices, so these are all that a string names.
    pub fn imported_texts(&self) -> Vec<String> {
        let mut importers = vec![(PathBuf::from(&self.name), self.text.clone())];
        let (mut texts, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some((importer, text)) = importers.pop() {
            for path in text.split(['"', '`']).map(|name| path_of(name, &importer)) {
                if path.canonicalize().is_ok_and(|real| seen.insert(real))
                    && let Ok(text) = read_text(&path)
                {
                    texts.push(text.clone());
                    importers.push((path, text));
                }
            }
        }
        texts
    }
}

fn path_of(name: &str, importer: &Path) -> PathBuf {
    importer.with_file_name(format!("{}.rhai", name.trim_end_matches(".rhai")))
}

/// Finds imported files.
pub struct Files {
    session: Rc<RefCell<Session>>,
    recipe: PathBuf,
    /// How many imports are under way.
    depth: RefCell<usize>,
}

impl Files {
    /// For the recipe at this path.
    pub fn new(session: &Rc<RefCell<Session>>, recipe: &str) -> Self {
        Self { session: Rc::clone(session), recipe: recipe.into(), depth: RefCell::new(0) }
    }
}

impl ModuleResolver for Files {
    fn resolve(
        &self,
        engine: &Engine,
        from: Option<&str>,
        name: &str,
        at: Position,
    ) -> Outcome<Rc<Module>> {
        let importer = from.map_or(&*self.recipe, Path::new);
        let path = path_of(name, importer);
        let file = path.display().to_string();
        let refuse = |message: String| {
            Box::new(EvalAltResult::ErrorRuntime(Dynamic::from(Problem::Script(message)), at))
        };
        let inside = |cause| Box::new(EvalAltResult::ErrorInModule(file.clone(), cause, at));
        if *self.depth.borrow() == DEEPEST {
            return Err(refuse(format!(
                "imports nest over {DEEPEST} deep; does {file} import itself?"
            )));
        }
        let text =
            read_text(&path).map_err(|cause| refuse(format!("cannot import {file}: {cause}")))?;
        let mut script = compile(&text).map_err(|error| {
            let line = error.span.map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
            refuse(format!("{} (in {file}, line {line})", error.problem))
        })?;
        script.set_source(&file);
        {
            let mut session = self.session.borrow_mut();
            session.spend()?;
            let root = from.and_then(|from| session.imports.get(from).copied()).unwrap_or(at);
            session.imports.insert(file.clone(), root);
        }
        self.depth.replace_with(|depth| *depth + 1);
        let module = Module::eval_ast_as_new(Scope::new(), &script, engine);
        self.depth.replace_with(|depth| *depth - 1);
        module.map(Rc::new).map_err(inside)
    }
}
