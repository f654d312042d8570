//! Building, running and timing Fortran: `tune`, `profile`, and what gfortran makes of new code.

use std::fs;

use predicates::prelude::PredicateBooleanExt;
use predicates::str::contains;
use serde_json::{Value, json};
use tilewright::codegen::{self};
use tilewright::frontend;
use tilewright::ir::{Point, Routine};
use tilewright::toolchain::Toolchain;

use crate::support::*;

const GRID: &str = "
module grid
contains
  pure subroutine relax(a, b, wet)
    real(8), intent(inout) :: a(:, :)
    real(8), intent(in) :: b(:, :)
    logical, intent(in) :: wet(:, :)
    !$pragma scop
    do i = 1, size(a, 1)
      do j = 1, size(a, 2)
        if (wet(i, j)) a(i, j) = a(i, j) * 0.5d0 + exp(b(i, j))
      end do
    end do
    !$pragma endscop
  end subroutine
end module
";
const MAIN: &str = "
use grid
real(8) :: a(90, 70), b(90, 70)
b = reshape([(i * 1d-4, i = 1, size(b))], shape(b))
a = 1
call relax(a, b, b > 0.1d0)
end
";
const WAVE: &str = "
subroutine wave(n, a)
  real(8) :: a(n, n)
  !$pragma scop
  do i = 1, n
    do j = 1, n
      a(i, j) = sin(a(i, j))
    end do
  end do
  !$pragma endscop
end subroutine
";

fn with_dgemm() -> Scratch {
    let scratch = Scratch::new();
    for name in ["dgemm.f90", "blocked.rhai"] {
        scratch.write(name, fs::read(repository("recipes/dgemm").join(name)).unwrap());
    }
    scratch
}

fn tune(scratch: &Scratch, arguments: &str) -> Value {
    let run = scratch.tilewright(&format!("tune --json --budget 1h {arguments}")).assert();
    let mut summary: Value = serde_json::from_slice(&run.success().get_output().stdout).unwrap();
    summary["regions"][0].take()
}

#[test]
fn inputs_are_captured_in_a_pure_procedure_whose_module_is_named_last() {
    let scratch = Scratch::new();
    scratch.write("grid.f90", GRID);
    scratch.write("main.f90", MAIN);
    scratch.write("swap.rhai", r#"permute(region(), ["j", "i"]); vectorize(region(), "i");"#);
    let summary = tune(&scratch, "grid.f90 --recipe swap.rhai -- main.f90");
    assert_eq!((&summary["captured"], &summary["sizes"]["size_a_2"]), (&json!(true), &json!(70)));
    scratch.tilewright("profile grid.f90 --recipe swap.rhai -- main.f90").assert().success();
    assert!(!scratch.path("grid.mod").exists());

    scratch.write("threads.rhai", r#"parallelize(region(), "i");"#);
    let refused = scratch.tilewright("apply grid.f90 --recipe threads.rhai").assert();
    refused.code(1).stderr(contains("a pure procedure"));
}

#[test]
fn the_dgemm_recipe_keeps_every_bit_at_awkward_sizes() {
    let point = "--set columns=4 --set vectors=2 --set depth=128 --set panels=4";
    let arguments = format!("tune dgemm.f90 --recipe blocked.rhai {point} --size m=301,n=67,p=131");
    with_dgemm().tilewright(&arguments).assert().success().stdout(contains("bit for bit"));
}

#[test]
fn gfortran_makes_a_vector_of_each_statement_in_a_register_tile() {
    let scratch = with_dgemm();
    scratch.tilewright("apply dgemm.f90 --recipe blocked.rhai -o new.f90").assert().success();
    let flags = "-S -o - -O3 -march=native -fopt-info-vec-optimized";
    let said = succeed("building", &mut scratch.gfortran(flags, &scratch.path("new.f90"))).unwrap();
    let (said, new) = (text(&said.stderr), text(&fs::read(scratch.path("new.f90")).unwrap()));
    let is_update = |line: &str| line.trim_start().starts_with("c_reg") && line.contains(" * ");
    let updates: Vec<_> = (1..).zip(new.lines()).filter(|(_, line)| is_update(line)).collect();
    assert!(updates.len() >= 12, "{new}");
    for (number, line) in updates {
        let mut own = number - 1..=number + 2;
        assert!(own.any(|at| said.contains(&format!("new.f90:{at}:"))), "{line}");
    }
}

#[test]
fn optimize_and_tune_leave_a_nest_of_library_calls_to_gfortran() {
    let scratch = Scratch::new();
    scratch.write("wave.f90", WAVE);
    let run = scratch.tilewright("optimize wave.f90").assert().success();
    run.stdout(WAVE).stderr(contains("stays as it is").and(contains("-nostdinc")));
    scratch.tilewright("tune wave.f90 --size n=40 --strategy mcts -o new.f90").assert().success();
    assert_eq!(fs::read_to_string(scratch.path("new.f90")).unwrap(), WAVE);
    let scalar = scratch.tilewright("optimize wave.f90 -- -nostdinc").assert().success();
    scalar.stderr(contains("-nostdinc").not());
}

#[test]
fn sizes_pick_the_nearest_kernel() {
    let main = "
real(8) :: a(400, 400)
integer :: sizes(5) = [1, 31, 32, 316, 317]
do k = 1, 5
  a = 0
  call wave(sizes(k), a)
  write (*, '(i0, 1x)', advance='no') int(a(1, 1))
end do
end
";
    let (scratch, source) = (Scratch::new(), format!("{WAVE}{main}"));
    let (path, toolchain) =
        (scratch.write("wave.f90", &source), Toolchain::new("gfortran".into(), []));
    let region = frontend::read(&path, &toolchain, None).unwrap().regions.remove(0).unwrap();
    let dummies = region.fortran_dummies(&["done", "n", "a"].map(String::from)).join("\n");
    let marking = |mark: i64| Routine {
        entry: format!("mark{mark}"),
        definitions: format!(
            "subroutine mark{mark}(done, n, a)\n{dummies}\na(1) = {mark}\ndone = n > 0\nend\n"
        ),
    };
    let at = |size| Point { parameters: [(0, size)].into(), ..Point::default() };
    let cases = [(at(10), Some(marking(10))), (at(100), None), (at(1000), Some(marking(1000)))];
    let kernel = codegen::dispatch(&region, &cases);
    let output = scratch.write("new.f90", codegen::splice(source.as_bytes(), &[(&region, kernel)]));
    warning_free(&output).unwrap();
    assert_eq!(text(&build_and_run(&output, "").unwrap().stdout).trim(), "10 10 0 0 1000");
}
