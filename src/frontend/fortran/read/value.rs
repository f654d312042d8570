//! Terms as typed expressions.

use super::variable::{cell_type, number_type};
use super::{Reader, Result, logical};
use crate::frontend::fortran::obstacle;
use crate::frontend::fortran::term::{Sort, Term};
use crate::frontend::shared::obstacle::LARGE;
use crate::frontend::shared::syntax::{Form, Node, Role};
use crate::frontend::shared::types::range;
use crate::frontend::shared::unit::Tokens;
use crate::frontend::shared::{build, is_size};
use crate::ir::{BinaryOp, POWER, Type, UnaryOp};

/// Statement functions and sections have their terms read several times.
const MOST_STEPS: usize = 500_000;
/// Up to this exponent, an integer's power is written as a product.
const MOST_FACTORS: i128 = 4;

/// A real constant with these digits, as C spells it.
pub fn real(digits: &str, ty: Type, tokens: &Tokens) -> Node {
    let suffix = match ty {
        Type::F32 => "f",
        Type::F64 => "",
        _ => "L",
    };
    build::typed(Form::Float(format!("{digits}{suffix}")), Vec::new(), ty.into(), tokens.clone())
}

/// The operand in parentheses, which matter to a compiler only if it is a real.
pub fn grouped(operand: Node, tokens: &Tokens) -> Node {
    match operand.ty.arithmetic().is_some_and(Type::is_float) {
        true => build::node(Form::Group, vec![operand], tokens.clone()),
        false => operand,
    }
}

impl<'a> Reader<'a, '_> {
    /// Counts a term toward the statement's limit.
    pub(super) fn step(&mut self, term: &Term) -> Result<()> {
        self.steps += 1;
        if self.steps > MOST_STEPS { Err((LARGE, term.tokens.clone())) } else { Ok(()) }
    }

    pub(super) fn default_integer(&self) -> Type {
        if self.file.has_flag("-fdefault-integer-8") { Type::I64 } else { Type::I32 }
    }

    /// The kind of `real`, or of `double precision`.
    pub(super) fn default_real(&self, is_double: bool) -> i128 {
        let widened =
            [8, 10, 16].into_iter().find(|it| self.file.has_flag(&format!("-fdefault-real-{it}")));
        match widened {
            _ if !is_double => widened.unwrap_or(4),
            Some(_) if !self.file.has_flag("-fdefault-double-8") => 16,
            _ => 8,
        }
    }

    /// The value of a term. That of an array is the one at `place`, as in [`Self::cell`].
    pub(super) fn value(&mut self, term: &Term<'a>, place: &[Node]) -> Result<Node> {
        self.step(term)?;
        let tokens = &term.tokens;
        if let Some((variable, subscripts)) = self.designated(term)? {
            let (symbol, is_scalar) = (&variable.symbol, variable.dimensions.is_empty());
            return match variable.entry.value.filter(|_| symbol.role == Role::Constant && is_scalar)
            {
                Some(value) if let Some(ty) = symbol.ty.integer() => {
                    Ok(self.named_constant(&symbol.name, value.into(), ty, tokens))
                }
                _ if is_scalar
                    && term.sort == Sort::Applied
                    && symbol.ty.arithmetic().is_some() =>
                {
                    Err((obstacle::FUNCTION, tokens.clone()))
                }
                _ => self.cell(&variable, subscripts, place, tokens),
            };
        }
        match (term.sort, &term.parts[..]) {
            (Sort::Name(name), _)
                if let Some((_, value)) = self.bound.iter().rfind(|it| it.0 == name) =>
            {
                Ok(build::typed(
                    value.form.clone(),
                    value.operands.clone(),
                    value.ty.clone(),
                    tokens.clone(),
                ))
            }
            (Sort::Number(text), _) => self.number(text, tokens),
            (Sort::Truth(holds), _) => Ok(build::typed(
                Form::Integer(holds.into()),
                Vec::new(),
                logical(Type::I32),
                tokens.clone(),
            )),
            (Sort::Group, [inner]) => Ok(grouped(self.value(inner, place)?, tokens)),
            (Sort::Operation(sign), [operand]) => {
                let operands = vec![self.value(operand, place)?];
                Ok(match sign {
                    "!" => build::typed(
                        Form::Unary(UnaryOp::Not),
                        operands,
                        logical(Type::I32),
                        tokens.clone(),
                    ),
                    "-" => build::node(Form::Unary(UnaryOp::Negate), operands, tokens.clone()),
                    _ => operands[0].clone(),
                })
            }
            (Sort::Operation(sign), [left, right]) => {
                let (left, right) = (self.value(left, place)?, self.value(right, place)?);
                let whole = operation(sign, left, right, tokens);
                Ok(build::typed(
                    whole.form.clone(),
                    whole.operands.clone(),
                    whole.ty.clone(),
                    tokens.clone(),
                ))
            }
            (Sort::Applied, [Term { sort: Sort::Name(name), .. }, arguments @ ..]) => {
                match self.entry(name) {
                    Some((_, entry)) if entry.has("STATEMENT-PROC") => {
                        let value = self.formula(name, arguments, tokens)?;
                        Ok(grouped(build::cast(value, &cell_type(entry)), tokens))
                    }
                    _ if self.is_intrinsic(name) => self.intrinsic(name, arguments, place, tokens),
                    _ => Err((obstacle::FUNCTION, tokens.clone())),
                }
            }
            _ => Err((obstacle::UNREADABLE, tokens.clone())),
        }
    }

    /// A large one is a size, and a small one is tested on entry.
    fn named_constant(&mut self, name: &str, value: i128, ty: Type, tokens: &Tokens) -> Node {
        let constant = build::integer(value, ty, tokens.clone());
        if is_size(value) {
            return build::node(Form::Size(name.into()), vec![constant], tokens.clone());
        }
        self.rely_on([format!("{name} == {}", super::spell_integer(value, ty))], tokens);
        constant
    }

    fn number(&mut self, text: &'a str, tokens: &Tokens) -> Result<Node> {
        let (digits, kind) = text.split_once('_').unwrap_or((text, ""));
        let is_real = digits.contains(['.', 'e', 'd', 'q']);
        let kind = match kind.parse() {
            Ok(kind) => Some(kind),
            _ if !kind.is_empty() => {
                let name =
                    Term { sort: Sort::Name(kind), parts: Vec::new(), tokens: tokens.clone() };
                self.value(&name, &[])?.constant
            }
            _ if digits.contains('q') => None,
            _ if is_real => Some(self.default_real(digits.contains('d'))),
            _ => Some(self.default_integer().bytes() as i128),
        };
        let unknown = (obstacle::LITERAL, tokens.clone());
        let ty = kind.and_then(|kind| number_type(is_real, kind)).ok_or(unknown.clone())?;
        if is_real {
            return Ok(real(&digits.replace('d', "e"), ty, tokens));
        }
        let value = digits.parse().ok().filter(|value| range(ty).contains(value)).ok_or(unknown)?;
        let (unit, constant) = (self.file.unit, build::integer(value, ty, tokens.clone()));
        Ok(match unit.macro_behind(tokens).filter(|_| is_size(value) && digits == text) {
            Some(name) => build::node(Form::Size(name.into()), vec![constant], tokens.clone()),
            None => constant,
        })
    }

    /// What a statement function gives for these arguments.
    fn formula(&mut self, name: &'a str, arguments: &[Term<'a>], tokens: &Tokens) -> Result<Node> {
        let unknown = || (obstacle::FUNCTION, tokens.clone());
        // Only the macros that stand in a region are tested on entry.
        let has_macros = |term: &Term| {
            let unit = self.file.unit;
            let lexemes = unit.lexemes(&term.tokens);
            !unit.is_own(term.tokens.start) || unit.calls.range(lexemes).next().is_some()
        };
        let (head, value) =
            self.formulas.get(name).filter(|it| !has_macros(&it.1)).ok_or_else(unknown)?.clone();
        let mut bound = Vec::new();
        for (dummy, argument) in head.parts[1..].iter().zip(arguments) {
            let Sort::Name(dummy) = dummy.sort else { return Err(unknown()) };
            bound.push((dummy, grouped(self.value(argument, &[])?, tokens)));
        }
        // It cannot call itself, and its own tests are needed here.
        let (outer, own) =
            (std::mem::replace(&mut self.bound, bound), self.formulas.remove_entry(name));
        let result = self.value(&moved(&value, tokens), &[]);
        self.bound = outer;
        self.formulas.extend(own);
        result
    }
}

/// The term, as if all of it stood at these tokens.
fn moved<'a>(term: &Term<'a>, tokens: &Tokens) -> Term<'a> {
    let parts = term.parts.iter().map(|part| moved(part, tokens)).collect();
    Term { sort: term.sort, parts, tokens: tokens.clone() }
}

fn operation(sign: &str, left: Node, right: Node, tokens: &Tokens) -> Node {
    use BinaryOp::*;
    let operators = [
        Multiply,
        Divide,
        Add,
        Subtract,
        Less,
        LessEqual,
        Greater,
        GreaterEqual,
        Equal,
        NotEqual,
        And,
        Or,
    ];
    let operator = match sign {
        ".eqv." => Equal,
        ".neqv." => NotEqual,
        _ if let Some(found) = operators.into_iter().find(|it| it.symbol() == sign) => found,
        _ => return power(left, right, tokens),
    };
    super::binary(operator, &left, &right)
}

/// How gfortran multiplies out a real's higher powers depends on its flags, so those stay powers.
fn power(base: Node, exponent: Node, tokens: &Tokens) -> Node {
    let Some((own, other)) = base.ty.arithmetic().zip(exponent.ty.arithmetic()) else {
        return super::binary(BinaryOp::Multiply, &base, &exponent);
    };
    let ty = own.common(other);
    let base = build::cast(base, &ty.into());
    let count = exponent.constant.filter(|_| matches!(exponent.form, Form::Integer(_)));
    let folded = |count| base.constant?.checked_pow(u32::try_from(count).ok()?);
    match count {
        Some(count)
            if matches!(base.form, Form::Integer(_))
                && let Some(value) = folded(count) =>
        {
            build::integer(value, ty, tokens.clone())
        }
        Some(count @ 2..=MOST_FACTORS) if count == 2 || !ty.is_float() => {
            let times = |product: Node, _| super::binary(BinaryOp::Multiply, &product, &base);
            grouped((1..count).fold(base.clone(), times), tokens)
        }
        _ => {
            let exponent =
                if other.is_float() { build::cast(exponent, &ty.into()) } else { exponent };
            build::typed(Form::Call(POWER.into()), vec![base, exponent], ty.into(), tokens.clone())
        }
    }
}
