//! What a region takes from the code around it, and what must be tested of that on entry.

use itertools::Itertools;

use super::{Lowering, Result};
use crate::frontend::requirement::Reach;
use crate::frontend::shared::syntax::{Expression, Form, Role};
use crate::frontend::shared::types::{CType, spell_integer, type_test};
use crate::frontend::shared::{LEAST_SIZE, spell};
use crate::ir::{Affine, Condition, Exposed, Names, Parameter, Type};

use super::number::within_type;
use crate::toolchain::Language;

/// An integer that may become a parameter.
pub(super) struct Size {
    pub spelling: String,
    /// What to make its name from.
    pub stem: String,
    pub ty: Type,
    pub value: Option<i64>,
    /// Whether it is a macro or a variable that is never changed, and so may be folded.
    pub is_constant: bool,
    pub is_macro: bool,
}

impl Lowering<'_> {
    /// Adds to the tests at the region, which run in order.
    pub(super) fn test(&mut self, test: String) {
        if self.tested.insert(test.clone()) {
            self.bindings.tests.push(test);
        }
    }

    /// Whether it is a macro for a size, or a variable that has been folded.
    pub(super) fn is_constant(&self, node: &Expression) -> bool {
        node.as_name().is_none_or(|symbol| {
            self.choices.folded.contains(&symbol.name) && symbol.initial.is_some()
        })
    }

    /// An integer from outside that the region does not change.
    pub(super) fn size(&mut self, node: &Expression) -> Option<Affine> {
        let CType::Arithmetic(ty, type_name) = node.ty else { return None };
        let (file, function) = (self.context.file, self.context.function);
        let (spelling, constant) = match &node.form {
            Form::Size(name) => (name.clone(), node.constant),
            _ => {
                let key = node.path().and(node.base_key())?;
                if self.locals.contains_key(&key.0) || self.written.contains(&key) {
                    return None;
                }
                self.enter(node).ok()?;
                (key.1, node.as_name().and_then(|symbol| file.constant(symbol, function)))
            }
        };
        let is_macro = matches!(node.form, Form::Size(_));
        let small = |value: i128| {
            i64::try_from(value).ok().filter(|_| value.abs() <= Parameter::LIMIT.into())
        };
        if let Some(value) = constant.filter(|_| self.choices.folded.contains(&spelling)) {
            if !is_macro {
                self.test(format!("{spelling} == {}", spell_integer(value, ty)));
            }
            self.bindings.constants.insert(spelling, value);
            return small(value).map(Affine::from);
        }
        if let Some(number) = self.sizes.iter().position(|size| size.spelling == spelling) {
            return Some(Affine::parameter(number));
        }
        if is_macro {
            // With `-DN=2+3`, `2 * N` is not twice `N`. Only a cast's operand stays a `char` here.
            self.test(format!("sizeof((char){spelling}) == 1 && __builtin_constant_p({spelling})"));
            self.test(type_test(&spelling, type_name));
        }
        let value = match constant.or_else(|| file.passed(node.as_name()?, function)) {
            Some(value) => Some(small(value)?),
            None => None,
        };
        let (stem, is_constant) = (self.stem(&spelling), constant.is_some());
        Some(self.add_size(Size { spelling, stem, ty, value, is_constant, is_macro }))
    }

    fn add_size(&mut self, size: Size) -> Affine {
        let parameter = Affine::parameter(self.sizes.len());
        self.solver.declare(within_type(&parameter, size.ty), size.value);
        self.sizes.push(size);
        parameter
    }

    /// An identifier that recalls a spelling: `g_rows` for `g->rows`, `size_a_1` for `size(a, 1, 8)`.
    pub(super) fn stem(&self, spelling: &str) -> String {
        if self.context.file.unit.language == Language::C {
            return spelling.replace("->", "_").replace('.', "_");
        }
        let lower = spelling.to_lowercase().replace(", 8)", "");
        let words = lower.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        words.filter(|it| !it.is_empty()).join("_").trim_start_matches('_').into()
    }

    fn spellings(&self) -> impl Names {
        spell::Sizes(|number: usize| self.sizes[number].spelling.clone())
    }

    /// Sees to it that a path can be evaluated at the region, and means what it does now.
    pub(super) fn enter(&mut self, path: &Expression) -> Result<()> {
        let spelling = path.path().unwrap_or_default();
        if let Some(symbol) = path.as_name()
            && !self.context.can_name(symbol)
        {
            let message =
                format!("this `{spelling}` is not the one that is in scope before the region");
            return self.refuse(&path.tokens, message, "rename it, or pass it as an argument");
        }
        if !self.tested.insert(format!("entered {spelling}")) {
            return Ok(());
        }
        if let Some(holder) = path.operands.first() {
            self.enter(holder)?;
            if let CType::Pointer(..) = holder.ty {
                self.guard_pointer(&holder.path().unwrap_or_default());
            }
        }
        if let CType::Arithmetic(_, name) = path.ty {
            self.test(type_test(&spelling, name));
        }
        let is_read = matches!(path.ty, CType::Arithmetic(..) | CType::Pointer(..))
            && (path.ty.arithmetic().is_none()
                || path.base_key().is_none_or(|it| !self.written.contains(&it)));
        if is_read && path.as_name().is_none_or(|symbol| self.context.is_reachable(symbol)) {
            self.bindings
                .exposed
                .push(Exposed { lvalue: spelling, distinct: is_whole_object(path) });
        }
        Ok(())
    }

    /// The original follows the pointer only if it gets here, so the entry may do no more.
    fn guard_pointer(&mut self, pointer: &str) {
        if !self.tested.insert(format!("followed {pointer}")) {
            return;
        }
        let iterations = self.reach.iterations.clone();
        if let Some(runs) =
            self.ask(|_| iterations.project(0)).filter(|runs| *runs != Condition::TRUE)
        {
            let runs = format!("({})", self.spellings().condition(&runs));
            self.test(runs);
        }
        if self.reach.conditional {
            self.test(format!("{pointer} != 0"));
        }
    }

    /// Whether an array or a scalar from outside is an object of its own, or `restrict`.
    pub(super) fn is_distinct(&mut self, base: &Expression) -> bool {
        let spelling = base.path().unwrap_or_default();

        match &base.ty {
            CType::Pointer(_, true)
                if base.as_name().is_some_and(|it| it.role != Role::Register) =>
            {
                let pointer = format!("__typeof__(*{spelling}) *const __restrict *");
                self.test(type_test(&format!("const __typeof__({spelling}) *"), &pointer));
                true
            }
            CType::Pointer(..) => false,
            _ if !is_whole_object(base) => false,
            CType::Array(..) => {
                self.test_row(&spelling, &base.ty);
                true
            }
            _ => true,
        }
    }

    /// Tests that `row` is still an array, or still a pointer.
    pub(super) fn test_row(&mut self, row: &str, ty: &CType) {
        let declarator = if matches!(ty, CType::Array(..)) { "[]" } else { " *" };
        self.test(type_test(row, &format!("__typeof__({row}[0]){declarator}")));
    }

    /// The length of `row`, which is an array inside the one that `stem` names.
    pub(super) fn extent(&mut self, row: &str, ty: &CType, stem: String) -> Affine {
        let declared = match ty {
            CType::Array(_, Some(length)) => self.declared_length(length),
            _ => None,
        };
        if let Some(length) = declared {
            let spelled = self.spellings().affine(&length);
            self.test(format!("(long)sizeof {row} == ({spelled}) * (long)sizeof {row}[0]"));
            return length;
        }
        let mut spelling = format!("sizeof {row} / sizeof {row}[0]");
        if ty.element().is_some_and(|element| element.layout().is_none()) {
            spelling = format!("sizeof {row}[0] ? {spelling} : 0");
        }
        match self.sizes.iter().position(|size| size.spelling == spelling) {
            Some(number) => Affine::parameter(number),
            None => {
                let (ty, value) = (Type::I64, ty.length());
                self.add_size(Size {
                    spelling,
                    stem,
                    ty,
                    value,
                    is_constant: false,
                    is_macro: false,
                })
            }
        }
    }

    /// A length in the terms of its declaration, if those still seem to mean the same.
    fn declared_length(&mut self, length: &Expression) -> Option<Affine> {
        let (file, function) = (self.context.file, self.context.function);
        let has_size = length.parts().iter().any(|part| matches!(part.form, Form::Size(_)));
        let is_plain = length.constant.is_some_and(|value| value >= LEAST_SIZE.into()) && !has_size;
        let is_stale = |name: &std::rc::Rc<_>| {
            !file.seems_fixed(name, function) || !self.context.can_name(name)
        };
        // A Fortran length is stated in terms that hold at the region.
        if file.unit.language == Language::C && (is_plain || length.names().any(is_stale)) {
            return None;
        }
        let everywhere = Reach { iterations: Condition::TRUE, conditional: false };
        let (number, _) = self.within(everywhere, |it| it.attempt(|it| it.number(length)))?;
        number.single()?.as_affine().filter(|length| length.depth() == 0)
    }
}

/// Whether a path leads through no pointer, no union and no shared name.
fn is_whole_object(path: &Expression) -> bool {
    path.parts().iter().all(|part| match &part.form {
        Form::Member(name) => part.operands[0].ty.keeps_apart(name),
        Form::Name(symbol) => symbol.role != Role::Shared,
        _ => true,
    })
}
