//! Fortran's intrinsic functions, in terms of operators and of the C library.

use super::array::{Run, minus};
use super::assignment::{assign, declaration};
use super::value::{grouped, real};
use super::variable::number_type;
use super::{Reader, Result, binary, integer};
use crate::frontend::fortran::obstacle;
use crate::frontend::fortran::term::{Sort, Term};
use crate::frontend::shared::lex::lists;
use crate::frontend::shared::syntax::{Form, Node};
use crate::frontend::shared::types::range;
use crate::frontend::shared::unit::Tokens;
use crate::frontend::shared::{build, library};
use crate::ir::BinaryOp::{self, *};
use crate::ir::{REAL_INTRINSICS, Type, UnaryOp};

const REDUCTIONS: &str = "sum product dot_product";
const INQUIRIES: &str = "size lbound ubound kind huge tiny epsilon";
/// Each generic name with its specific ones, but for those that only put a `d` before it.
const SPECIFIC: [(&str, &str); 15] = [
    ("abs", "iabs"),
    ("aint", "dint"),
    ("anint", "dnint"),
    ("dble", "dfloat"),
    ("dim", "idim ddim"),
    ("int", "ifix idint"),
    ("log", "alog"),
    ("log10", "alog10"),
    ("max", "max0 amax1 dmax1"),
    ("min", "min0 amin1 dmin1"),
    ("mod", "amod"),
    ("nint", "idnint"),
    ("real", "float sngl"),
    ("shiftl", "lshift"),
    ("sign", "isign"),
];

/// Whether the function of this name gives a scalar even for an array.
pub fn gives_scalar(function: &Term) -> bool {
    matches!(function.sort, Sort::Name(name) if lists(REDUCTIONS, name) || lists(INQUIRIES, name))
}

fn generic(name: &str) -> &str {
    let is_real = |stem: &&str| REAL_INTRINSICS.iter().any(|it| it.0 == *stem);
    let listed = SPECIFIC.iter().find(|(_, names)| lists(names, name)).map(|it| it.0);
    listed.or(name.strip_prefix('d').filter(is_real)).unwrap_or(name)
}

impl<'a> Reader<'a, '_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        arguments: &[Term<'a>],
        place: &[Node],
        tokens: &Tokens,
    ) -> Result<Node> {
        let name = generic(name);
        // Arguments by keyword may come in any order, but a last `kind` or `dim` is in its place.
        let in_place = arguments.iter().zip(1..).map(|(it, number)| match it.sort {
            Sort::Keyword("kind") if number == 2 && !lists(INQUIRIES, name) => Some(&it.parts[0]),
            Sort::Keyword("dim") if number == 2 => Some(&it.parts[0]),
            Sort::Keyword(_) => None,
            _ => Some(it),
        });
        let found = match in_place.collect::<Option<Vec<_>>>().as_deref() {
            Some(terms @ [_, ..]) if lists(REDUCTIONS, name) => {
                self.reduction(name, terms, tokens)?
            }
            Some([subject, rest @ ..]) if lists(INQUIRIES, name) => {
                self.ask(name, subject, rest, tokens)?
            }
            Some(terms @ [_, ..]) if is_elemental(name) => {
                let values =
                    terms.iter().map(|it| self.value(it, place)).collect::<Result<Vec<_>>>()?;
                match values.iter().find(|it| it.ty.arithmetic().is_none()) {
                    Some(unsupported) => Some(unsupported.clone()),
                    None => self
                        .conversion(name, &values, tokens)
                        .or_else(|| elemental(name, &values, tokens)),
                }
            }
            _ => None,
        };
        found.ok_or((obstacle::INTRINSIC, tokens.clone()))
    }

    fn conversion(&self, name: &str, values: &[Node], tokens: &Tokens) -> Option<Node> {
        let is_real = lists("real dble", name);
        let kind = match values {
            [_, kind] => kind.constant?,
            _ if is_real => self.default_real(name == "dble"),
            _ => self.default_integer().bytes() as i128,
        };
        let (value, ty) = (&values[0], number_type(is_real, kind)?.into());
        let (whole, one) = (build::cast(value.clone(), &ty), integer(1, tokens));
        let unless = |holds, step| {
            select(&binary(holds, &whole, value), &whole, &binary(step, &whole, &one))
        };
        match name {
            "real" | "dble" | "int" if Node::ptr_eq(&whole, value) => Some(grouped(whole, tokens)),
            "real" | "dble" | "int" => Some(whole),
            "nint" => Some(build::cast(elemental("anint", &values[..1], tokens)?, &ty)),
            "floor" => Some(unless(LessEqual, Subtract)),
            "ceiling" => Some(unless(GreaterEqual, Add)),
            _ => None,
        }
    }

    /// What a declaration says of a variable.
    fn ask(
        &mut self,
        name: &str,
        subject: &Term<'a>,
        rest: &[&Term<'a>],
        tokens: &Tokens,
    ) -> Result<Option<Node>> {
        let runs = self.shape(subject);
        if lists("size lbound ubound", name) {
            let (variable, ty) = (self.designated(subject)?, self.default_integer().into());
            let whole = variable.filter(|(_, subscripts)| subscripts.is_empty());
            let answer = match (rest, whole) {
                ([], _) if name == "size" => runs?
                    .iter()
                    .map(length)
                    .reduce(|product, count| binary(Multiply, &product, &count)),
                ([dimension], whole) => {
                    let at = self
                        .value(dimension, &[])?
                        .constant
                        .map_or(usize::MAX, |it| (it - 1) as usize);
                    match whole.as_ref().and_then(|(it, _)| it.dimensions.get(at)) {
                        Some(dimension) => {
                            let run = self.whole(dimension, tokens)?;
                            // An empty dimension has the bounds 1 and 0, whatever was declared.
                            let last = self.spelled(&run.count).map(|count| format!("{count} > 0"));
                            self.rely_on(last.filter(|_| name != "size"), tokens);
                            let bounds = [("lbound", &run.first), ("ubound", &run.last)];
                            let bound =
                                bounds.into_iter().find(|it| it.0 == name).map(|it| it.1.clone());
                            Some(bound.unwrap_or(run.count))
                        }
                        None => runs?.get(at).filter(|_| name == "size").map(length),
                    }
                }
                _ => None,
            };
            return Ok(answer.map(|it| build::cast(it, &ty)));
        }
        let place: Vec<_> = runs?.iter().map(|_| integer(0, tokens)).collect();
        let Some(ty) = self.value(subject, &place)?.ty.arithmetic() else { return Ok(None) };
        let digits = match (name, ty) {
            ("kind", _) => return Ok(Some(integer(ty.fortran_kind() as i64, tokens))),
            ("huge", _) if !ty.is_float() => {
                return Ok(Some(build::integer(*range(ty).end(), ty, tokens.clone())));
            }
            (_, Type::F32) => {
                [f32::MAX, f32::MIN_POSITIVE, f32::EPSILON].map(|it| format!("{it:.8e}"))
            }
            (_, Type::F64) => {
                [f64::MAX, f64::MIN_POSITIVE, f64::EPSILON].map(|it| format!("{it:e}"))
            }
            _ => return Ok(None),
        };
        let found = ["huge", "tiny", "epsilon"].into_iter().zip(digits).find(|it| it.0 == name);
        Ok(found.map(|(_, digits)| real(&digits, ty, tokens)))
    }

    /// A loop before the statement, in the order of the array's elements, as gfortran has it.
    fn reduction(
        &mut self,
        name: &str,
        terms: &[&Term<'a>],
        tokens: &Tokens,
    ) -> Result<Option<Node>> {
        let runs = self.shape(terms[0])?;
        if terms.len() != 1 + usize::from(name == "dot_product") {
            return Ok(None);
        }
        let (counters, place) = self.counters(&runs, tokens);
        let values = terms.iter().map(|it| self.value(it, &place)).collect::<Result<Vec<_>>>()?;
        let each = match &values[..] {
            [left, right] => {
                binary(Multiply, &grouped(left.clone(), tokens), &grouped(right.clone(), tokens))
            }
            _ => grouped(values[0].clone(), tokens),
        };
        if super::is_logical(&values[0].ty) || each.ty.arithmetic().is_none() {
            return Ok(None);
        }
        let total = self.fresh("total", each.ty.clone(), tokens);
        let (operator, start) = if name == "product" { (Multiply, 1) } else { (Add, 0) };
        let step = assign(&total, &binary(operator, &total, &each), tokens);
        let nest = self.over(&counters, &runs, step, tokens);
        self.prelude.extend([
            declaration(&total),
            assign(&total, &integer(start, tokens), tokens),
            nest,
        ]);
        Ok(Some(total))
    }
}

fn length(run: &Run) -> Node {
    let (count, zero) = (&run.count, integer(0, &run.count.tokens));
    if count.operands.len() < 2 {
        count.clone()
    } else {
        select(&binary(Greater, count, &zero), count, &zero)
    }
}

fn is_elemental(name: &str) -> bool {
    let others =
        "real dble int nint floor ceiling merge dim modulo iand ior ieor not shiftl shifta";
    lists(others, name) || REAL_INTRINSICS.iter().any(|it| it.0 == name)
}

fn select(test: &Node, then: &Node, otherwise: &Node) -> Node {
    let types = then.ty.arithmetic().zip(otherwise.ty.arithmetic());
    let ty = match types {
        Some((a, b)) if !super::is_logical(&then.ty) => a.common(b).into(),
        _ => then.ty.clone(),
    };
    let arms = [then, otherwise].map(|arm| build::cast(arm.clone(), &ty));
    build::typed(
        Form::Select,
        [test.clone()].into_iter().chain(arms).collect(),
        ty,
        then.tokens.clone(),
    )
}

/// A function of numbers that gives one of their type.
fn elemental(name: &str, values: &[Node], tokens: &Tokens) -> Option<Node> {
    if let ("merge", [then, otherwise, test]) = (name, values) {
        return Some(select(test, then, otherwise));
    }
    let ty = values.iter().filter_map(|it| it.ty.arithmetic()).fold(Type::I32, Type::common);
    let shift = |operator: BinaryOp| Some(binary(operator, &values[0], values.get(1)?));
    let is_narrow = values[0].ty.arithmetic()? < Type::I32;
    let values: Vec<_> = values.iter().map(|it| build::cast(it.clone(), &ty.into())).collect();
    let zero = build::cast(integer(0, tokens), &ty.into());
    let call = |stem: &str, operands: Vec<Node>| {
        let names = ["", "f", "l"].map(|suffix| format!("__builtin_{stem}{suffix}"));
        let fits =
            |it: library::Signature| it.result == ty && it.parameters.len() == operands.len();
        let name = names.into_iter().find(|name| library::signature(name).is_some_and(fits))?;
        Some(build::typed(Form::Call(name), operands, ty.into(), tokens.clone()))
    };
    let unary =
        |operator, operand: Node| build::node(Form::Unary(operator), vec![operand], tokens.clone());
    match (name, &values[..]) {
        ("max" | "min", [first, rest @ ..]) if rest.len() > 1 => rest
            .iter()
            .try_fold(first.clone(), |best, next| elemental(name, &[best, next.clone()], tokens)),
        ("dim", [a, b]) => {
            let gap = minus(a, &grouped(b.clone(), tokens));
            Some(select(&binary(LessEqual, &gap, &zero), &zero, &gap))
        }
        ("aint" | "anint", [_, _]) => None,
        _ if ty.is_float() => call(REAL_INTRINSICS.iter().find(|it| it.0 == name)?.1, values),
        ("abs", _) => call(if ty == Type::I64 { "labs" } else { "abs" }, values),
        ("max", [a, b]) => Some(select(&binary(Greater, a, b), a, b)),
        ("min", [a, b]) => Some(select(&binary(Less, a, b), a, b)),
        ("sign", [a, b]) => {
            let size = elemental("abs", std::slice::from_ref(a), tokens)?;
            Some(select(&binary(Less, b, &zero), &unary(UnaryOp::Negate, size.clone()), &size))
        }
        ("mod", [a, b]) => Some(binary(Remainder, a, b)),
        ("modulo", [a, b]) => {
            let rest = binary(Remainder, a, b);
            let signs =
                |own, other| binary(And, &binary(own, &rest, &zero), &binary(other, b, &zero));
            let differ = binary(Or, &signs(Less, Greater), &signs(Greater, Less));
            Some(select(&differ, &binary(Add, &rest, b), &rest))
        }
        ("iand", [a, b]) => Some(binary(BitAnd, a, b)),
        ("ior", [a, b]) => Some(binary(BitOr, a, b)),
        ("ieor", [a, b]) => Some(binary(BitXor, a, b)),
        ("not", [a]) => Some(unary(UnaryOp::Complement, a.clone())),
        ("shiftl", _) if !is_narrow => shift(ShiftLeft),
        ("shifta", _) => shift(ShiftRight),
        _ => None,
    }
}
