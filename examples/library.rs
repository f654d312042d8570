//! Tiles a matrix product with a recipe, and prints the new source.

use std::path::Path;
use std::rc::Rc;

use tilewright::machine::Machine;
use tilewright::recipe::{Fixed, Recipe, Setup};
use tilewright::toolchain::Toolchain;
use tilewright::transform::{Draft, Settings};
use tilewright::{codegen, frontend};

const RECIPE: &str = r#"
    distribute("multiply", "i");
    permute("multiply", ["i", "k", "j"]);
    tile("multiply", ["k", "j"], [64, 256]);
    vectorize("multiply", "j");
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The compiler preprocesses the file, and its flags decide how wide vectors are.
    let toolchain = Toolchain::default();
    let machine = Machine::detect().targeting(&toolchain.predefined_macros()?);
    let source = frontend::read(Path::new("recipes/gemm/gemm.c"), &toolchain, None)?;
    let region = Rc::new(source.regions[0].clone()?);

    // A draft is a region with the steps taken so far. `apply` fails if they would change a result.
    let settings = Settings { vector_bytes: machine.vector_bytes, reassociate: false };
    let setup = Setup {
        drafts: vec![Draft::new(region, settings)],
        machine,
        fixed: Fixed::new(),
        refused: Vec::new(),
    };
    let draft = Recipe::parse("example", RECIPE)?.apply(&setup)?.remove(0);

    let kernel = codegen::generate(draft.dependences(), draft.schedule())?;
    let text = codegen::splice(&source.text, &[(draft.region(), kernel)]);
    print!("{}", String::from_utf8(text)?);
    Ok(())
}
