//! Hand-written variants, sound and faulty, on a real compiler and worker.

use std::rc::Rc;

use tilewright::codegen::{self};
use tilewright::frontend;
use tilewright::ir::{Point, Region, Routine};
use tilewright::measure::{
    self, Agreement, Bench, Conditions, Failure, Inputs, Measurement, Outcome, Workshop,
};
use tilewright::toolchain::Toolchain;

use crate::support::{Scratch, build_and_run, text, warning_free};

const SCALE: &str = "
void scale(int n, double *x) {
#pragma scop
  for (int i = 0; i < n; i++) x[i] = x[i] * 0.3 + 0.7;
#pragma endscop
}
";
const LOOP: &str = "for (long i = 0; i < n; i++) x[i] = x[i] * 0.3 + 0.7;";

fn region(scratch: &Scratch, text: &str) -> Region {
    let source = frontend::read(&scratch.write("kernel.c", text), &Toolchain::default(), None);
    source.unwrap().regions.remove(0).unwrap()
}

fn bench(scratch: &Scratch, conditions: Conditions) -> Bench {
    let region = Rc::new(region(scratch, SCALE));
    let worker = env!("CARGO_BIN_EXE_tilewright").into();
    let workshop =
        Workshop::new(Toolchain::default(), conditions, worker, &scratch.path("")).unwrap();
    let sizes = Point { parameters: [(0, 1000)].into(), ..Point::default() };
    let inputs = Inputs::seeded(&region, &sizes, &workshop).unwrap();
    Bench::new(region, inputs, workshop).unwrap()
}

fn code(body: &str) -> Routine {
    let definitions = format!(
        "static int variant(long n, void *cells) {{ double *x = cells; {body} return 1; }}"
    );
    Routine { entry: "variant".into(), definitions }
}

fn trial(bench: &mut Bench, body: &str, best: f64) -> Outcome<Measurement> {
    let built = bench.build(&code(body)).unwrap()?;
    bench.trial(&built, best).unwrap()
}

#[test]
fn each_fault_costs_one_trial_and_is_named() {
    let scratch = Scratch::new();
    let mut bench = bench(&scratch, Conditions::default());
    assert!(matches!(
        trial(&mut bench, "for (;;) __asm__ volatile(\"\");", 1e-6),
        Err(Failure::Slow(_))
    ));
    let mut failure = |body| trial(&mut bench, body, 60.0).unwrap_err().to_string();
    assert!(failure("*(volatile int *)0 = 1;").contains("crashed: signal: 11"));
    assert!(failure("undeclared = 1;").contains("undeclared"));
    assert!(failure("return 0;").starts_with("left these inputs to the original"));
    assert!(failure(&format!("{LOOP} x[17] = 5;")).contains("cell 17 of `x` is 5.0, not "));
    assert_eq!(trial(&mut bench, LOOP, 60.0).unwrap().agreement, Agreement::Exact);
}

#[test]
fn an_error_in_the_last_bit_cannot_lead_unless_reassociation_is_allowed() {
    let scratch = Scratch::new();
    let last_bit = format!("{LOOP} x[3] *= 1 + 0x1p-52;");
    let mut strict = bench(&scratch, Conditions::default());
    assert!(matches!(trial(&mut strict, &last_bit, 60.0), Err(Failure::Wrong(_))));
    let mut lenient = bench(&scratch, Conditions { reassociate: true, ..Conditions::default() });
    assert_eq!(trial(&mut lenient, &last_bit, 60.0).unwrap().agreement, Agreement::Reassociated);
}

#[test]
fn operations_that_the_compiler_fuses_otherwise_are_still_exact() {
    let scratch = Scratch::new();
    let unfused =
        "for (long i = 0; i < n; i++) { volatile double t = x[i] * 0.3; x[i] = t + 0.7; }";
    let measurement = trial(&mut bench(&scratch, Conditions::default()), unfused, 60.0);
    assert_eq!(measurement.unwrap().agreement, Agreement::Exact);
}

#[test]
fn a_winner_must_be_right_at_sizes_that_it_was_not_tuned_for() {
    let scratch = Scratch::new();
    let bench = bench(&scratch, Conditions::default());
    let certify = |body: &str| {
        let built = bench.build(&code(body)).unwrap().unwrap();
        bench.certify(&built).unwrap()
    };
    assert!(certify(LOOP).unwrap().starts_with(&["n=0".into(), "n=1".into()]));
    let forgets_the_rest = certify(&format!("n -= n % 8; {LOOP}")).unwrap_err().to_string();
    assert!(forgets_the_rest.starts_with("gave a wrong result: at n=1, cell 0 of `x`"));
}

#[test]
fn rows_get_the_least_length_that_holds_them() {
    let flat = "
void shift(int m, int n, int lda, double *A) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) A[i * lda + j] = A[i * lda + j + 2];
#pragma endscop
}
";
    let region = region(&Scratch::new(), flat);
    let number = |name| region.parameters.iter().position(|it| it.name == name).unwrap();
    let given = Point { parameters: [(number("n"), 50)].into(), ..Point::default() };
    let sizes = measure::complete_sizes(&region, &given).unwrap().parameters;
    assert_eq!(["m", "n", "lda"].map(|name| sizes[&number(name)]), [2000, 50, 52]);
}

#[test]
fn a_dispatch_calls_the_code_for_the_nearest_sizes() {
    let main = r#"
#include <stdio.h>
int main(void) {
  static double x[4000];
  int sizes[] = {0, 31, 32, 316, 317, 4000};
  for (int at = 0; at < 6; at++) x[0] = 0, scale(sizes[at], x), printf("%g ", x[0]);
}
"#;
    let (scratch, source) = (Scratch::new(), format!("{SCALE}{main}"));
    let region = region(&scratch, &source);
    let marking = |mark: i64| Routine {
        entry: format!("mark{mark}"),
        definitions: format!(
            "static int mark{mark}(long n, void *x) {{ *(double *)x = {mark}; return n >= 0; }}"
        ),
    };
    let at = |size| Point { parameters: [(0, size)].into(), ..Point::default() };
    let cases = [(at(10), Some(marking(10))), (at(100), None), (at(1000), Some(marking(1000)))];
    let kernel = codegen::dispatch(&region, &cases);
    let output =
        scratch.write("output.c", codegen::splice(source.as_bytes(), &[(&region, kernel)]));
    warning_free(&output).unwrap();
    assert_eq!(text(&build_and_run(&output, "").unwrap().stdout), "10 10 0.7 0.7 1000 1000 ");
}
