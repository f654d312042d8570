//! The words that open a declaration: storage, qualifiers and the base type.

use std::cell::OnceCell;
use std::rc::Rc;

use nom::Parser;
use nom::combinator::opt;
use nom::multi::{many0, separated_list0};
use nom::sequence::{delimited, preceded};

use super::declaration::{declarator, type_name};
use super::expression::{conditional, expression};
use super::input::{Input, Parsed, sign, word};
use crate::frontend::shared::program::Program as _;
use crate::frontend::shared::syntax::{Role, Symbol};
use crate::frontend::shared::types::{CType, Record, range, type_test};
use crate::ir::Type;

/// The type of anything `volatile` or `_Atomic`.
pub const VOLATILE: CType = CType::Unsupported("volatile or atomic");
/// These attributes make a type or a variable something other than it seems.
const TRANSFORMING_ATTRIBUTES: [&str; 5] =
    ["vector_size", "ext_vector_type", "mode", "alias", "cleanup"];

/// What a word does in a declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    /// Gives the storage.
    Role(Role),
    /// Names a basic type, alone or with others.
    Basic,
    /// Names a type that a region cannot use.
    Foreign,
    /// `struct`, `union` or `enum`.
    Tagged,
    /// `typeof`
    Typeof,
    /// `volatile` or `_Atomic`.
    Volatile,
    /// `restrict`
    Restrict,
    /// Is followed by parentheses that say more.
    Attribute,
    /// Changes nothing that matters here.
    Idle,
}

/// What the next token does in a declaration, if it is a keyword.
pub fn keyword(input: Input) -> Option<Keyword> {
    Some(match input.text() {
        "typedef" => Keyword::Role(Role::Typedef),
        "static" | "extern" => Keyword::Role(Role::Static),
        "register" => Keyword::Role(Role::Register),
        "_Thread_local" | "__thread" | "auto" | "const" | "__const" | "__const__" | "inline"
        | "__inline" | "__inline__" | "_Noreturn" | "__extension__" | "_Nonnull" | "_Nullable" => {
            Keyword::Idle
        }
        "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "__signed__"
        | "unsigned" | "_Bool" => Keyword::Basic,
        "void" | "_Complex" | "__complex__" | "__int128" | "__int128_t" | "__uint128_t"
        | "__builtin_va_list" | "__auto_type" | "__float128" | "__bf16" | "__fp16" => {
            Keyword::Foreign
        }
        "struct" | "union" | "enum" => Keyword::Tagged,
        "__typeof__" | "__typeof" => Keyword::Typeof,
        "volatile" | "__volatile" | "__volatile__" | "_Atomic" => Keyword::Volatile,
        "restrict" | "__restrict" | "__restrict__" => Keyword::Restrict,
        "__attribute__" | "__attribute" | "_Alignas" | "__asm__" | "__asm" => Keyword::Attribute,
        // These are keywords only in some dialects.
        "bool" if input.symbol().is_none() => Keyword::Basic,
        "typeof" if input.symbol().is_none() => Keyword::Typeof,
        "alignas" | "asm" if input.symbol().is_none() => Keyword::Attribute,
        name if name.starts_with("_Float") && input.symbol().is_none() => Keyword::Foreign,
        _ => return None,
    })
}

/// Whether a type's name or a declaration starts here.
pub fn starts_type(input: Input) -> bool {
    match input.text() {
        "__extension__" => input.next().is("__extension__") || starts_type(input.next()),
        "asm" | "__asm" | "__asm__" => false,
        _ => keyword(input).is_some() || input.symbol().is_some_and(|it| it.role == Role::Typedef),
    }
}

/// Passes over attributes, and tells whether they leave the type as it is.
pub fn attributes(mut input: Input) -> (Input, bool) {
    let start = input.at;
    while keyword(input) == Some(Keyword::Attribute) {
        input = input.next().skip();
    }
    let mut words = input.program.unit.tokens[start..input.at].iter();
    (input, !words.any(|word| TRANSFORMING_ATTRIBUTES.contains(&word.text.trim_matches('_'))))
}

/// Reads the base type, and the storage if one is given.
pub fn specifiers(mut input: Input<'_>) -> Parsed<'_, (CType, Option<Role>)> {
    let start = input.at;
    let (mut named, mut spoilt, mut role, mut basic) = (None, None, None, Vec::new());
    loop {
        let mut rest = input.next();
        match keyword(input) {
            Some(Keyword::Role(given)) => role = Some(given),
            Some(Keyword::Basic) => basic.push(input.text()),
            Some(Keyword::Foreign) => spoilt = Some(CType::UNKNOWN),
            Some(Keyword::Volatile) if input.is("_Atomic") && rest.is("(") => {
                (rest, named) = (rest.skip(), Some(VOLATILE));
            }
            Some(Keyword::Volatile) => spoilt = Some(VOLATILE),
            Some(Keyword::Tagged) => {
                (rest, named) = input.nested(|it| tagged.map(Some).parse(it))?
            }
            Some(Keyword::Typeof) => {
                (rest, named) = rest.nested(|it| type_of.map(Some).parse(it))?
            }
            Some(Keyword::Attribute) => {
                let (after, plain) = attributes(input);
                (rest, spoilt) = (after, spoilt.or((!plain).then_some(CType::UNKNOWN)));
            }
            Some(Keyword::Restrict | Keyword::Idle) => {}
            None => {
                let typedef = input.symbol().filter(|symbol| symbol.role == Role::Typedef);
                let Some(typedef) = typedef.filter(|_| named.is_none() && basic.is_empty()) else {
                    break;
                };
                if let CType::Arithmetic(_, name) = typedef.ty {
                    input.rely_on(type_test(&typedef.name, name), vec![typedef.clone()]);
                }
                named = Some(typedef.ty.clone());
            }
        }
        input = rest;
    }
    // Before C99, `main() {` was a function that returns an `int`.
    if input.at == start && !(input.next().is("(") && input.next().skip().is("{")) {
        return input.stuck();
    }
    let unsigned_char = input.program.unit.macros.contains("__CHAR_UNSIGNED__");
    Ok((input, (spoilt.or(named).unwrap_or_else(|| basic_type(&basic, unsigned_char)), role)))
}

fn basic_type(words: &[&str], unsigned_char: bool) -> CType {
    let has = |word| words.contains(&word);
    let either = |signed, unsigned| if has("unsigned") { unsigned } else { signed };
    let ty = match words.iter().filter(|word| **word == "long").count() {
        _ if has("_Bool") || has("bool") => Type::Bool,
        _ if has("float") => Type::F32,
        0 if has("double") => Type::F64,
        _ if has("double") => Type::LongDouble,
        _ if words == ["char"] => {
            return CType::Arithmetic(if unsigned_char { Type::U8 } else { Type::I8 }, "char");
        }
        _ if has("char") => either(Type::I8, Type::U8),
        _ if has("short") => either(Type::I16, Type::U16),
        0 => either(Type::I32, Type::U32),
        1 => either(Type::I64, Type::U64),
        _ if has("unsigned") => return CType::Arithmetic(Type::U64, "unsigned long long"),
        _ => return CType::Arithmetic(Type::I64, "long long"),
    };
    ty.into()
}

fn type_of(input: Input<'_>) -> Parsed<'_, CType> {
    if starts_type(input.next()) {
        return delimited(sign("("), type_name, sign(")")).parse(input);
    }
    let (rest, operand) = delimited(sign("("), expression, sign(")")).parse(input)?;
    if let CType::Arithmetic(_, name) = operand.ty
        && let Some(path) = operand.path()
    {
        input.rely_on(type_test(&path, name), operand.names().cloned().collect());
        return Ok((rest, operand.ty.clone()));
    }
    Ok((rest, CType::UNKNOWN))
}

fn tagged(input: Input<'_>) -> Parsed<'_, CType> {
    let (rest, tag) = opt(word).parse(attributes(input.next()).0)?;
    // The space keeps tags apart from ordinary names.
    let name = tag.map(|tag| format!("{} {tag}", input.text()));
    let known = name.as_ref().and_then(|name| input.program.lookup(name, input.at));
    let declare = |ty: CType| {
        if let Some(name) = name.clone() {
            rest.declare(Symbol {
                id: input.at,
                at: input.at,
                name,
                ty: ty.clone(),
                role: Role::Typedef,
                initial: None,
            });
        }
        ty
    };
    let is_open =
        |ty: &CType| matches!(ty, CType::Record(record) if record.members.get().is_none());
    let ty = match known.map(|symbol| symbol.ty.clone()) {
        Some(ty) if !rest.is("{") || is_open(&ty) => ty,
        _ if input.is("enum") => return enumerators.map(declare).parse(rest),
        _ => {
            let (members, layout) = (OnceCell::new(), OnceCell::new());
            declare(CType::Record(Rc::new(Record { is_union: input.is("union"), members, layout })))
        }
    };
    let (CType::Record(record), true) = (&ty, rest.is("{")) else { return Ok((rest, ty)) };
    if let Ok((_, groups)) = delimited(sign("{"), many0(members), sign("}")).parse(rest) {
        record.members.get_or_init(|| groups.concat());
    }
    Ok((rest.skip(), ty))
}

fn members<'a>(input: Input<'a>) -> Parsed<'a, Vec<(String, CType)>> {
    let (input, (base, _)) = specifiers(input)?;
    let member = |input: Input<'a>| {
        let (rest, (name, ty)) = declarator(input, base.clone())?;
        let (rest, width) = opt(preceded(sign(":"), conditional)).parse(rest)?;
        let name = name.map_or("", |name| name.text()).to_string();
        Ok((rest, (name, if width.is_some() { CType::Unsupported("a bit-field") } else { ty })))
    };
    (separated_list0(sign(","), member), sign(";")).map(|(members, ())| members).parse(input)
}

/// Declares the constants, and gives the type that gcc and clang choose for them.
fn enumerators(opening: Input<'_>) -> Parsed<'_, CType> {
    let (mut input, ()) = sign("{").parse(opening)?;
    let (mut next, mut ty) = (Some(0), CType::from(Type::U32));
    while let Ok((rest, name)) = word(input) {
        let rest = attributes(rest).0;
        if rest.is("=") {
            next = conditional(rest.next()).ok().and_then(|(_, value)| value.constant);
        }
        let initial = next.filter(|value| range(Type::I32).contains(value));
        match initial {
            Some(..0) if ty.arithmetic().is_some() => ty = Type::I32.into(),
            None => ty = CType::UNKNOWN,
            Some(_) => {}
        }
        let end = rest.skip_to(&[","]);
        let role = Role::Enumerator;
        end.declare(Symbol {
            id: input.at,
            at: input.at,
            name: name.into(),
            ty: CType::UNKNOWN,
            role,
            initial,
        });
        next = initial.map(|value| value + 1);
        input = if end.is(",") { end.next() } else { end };
    }
    Ok((opening.skip(), ty))
}
