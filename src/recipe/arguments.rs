//! From Rhai's values to typed arguments, with a message where they do not fit.

use std::collections::VecDeque;

use rhai::{Array, Dynamic, FnPtr, Map};

use super::choice::Value;
use super::engine::name_in;
use super::error::{Problem, choices};
use crate::transform::{Factor, LoopRef, Statements};

/// A type that a recipe can pass.
pub trait Argument: Sized {
    /// What a message asks for in place of a value that does not fit.
    fn wanted() -> String;

    /// The value, if it fits.
    fn read(value: &Dynamic) -> Option<Self>;
}

/// The arguments of one call, read from left to right.
pub struct Arguments {
    usage: &'static str,
    unread: VecDeque<Dynamic>,
    /// How many have been read.
    position: usize,
    /// The keys of the trailing map that have been looked up.
    keys: Vec<&'static str>,
}

impl Arguments {
    /// The arguments of a function that is typically called as in `usage`.
    pub fn new(usage: &'static str, values: impl IntoIterator<Item = Dynamic>) -> Self {
        Self { usage, unread: values.into_iter().collect(), position: 0, keys: Vec::new() }
    }

    /// The next argument.
    pub fn required<T: Argument>(&mut self) -> Result<T, Problem> {
        self.optional()?.ok_or_else(|| {
            self.misuse(&format!("needs {} as argument {}", T::wanted(), self.position + 1))
        })
    }

    /// The next argument, if there is one.
    pub fn optional<T: Argument>(&mut self) -> Result<Option<T>, Problem> {
        let Some(value) = self.unread.pop_front() else { return Ok(None) };
        self.position += 1;
        self.convert(&value, &format!("argument {}", self.position)).map(Some)
    }

    /// Whether the next argument is a list.
    pub fn next_is_list(&self) -> bool {
        self.unread.front().is_some_and(Dynamic::is_array)
    }

    /// An entry of the trailing map, if there is one with this key.
    pub fn option<T: Argument>(&mut self, key: &'static str) -> Result<Option<T>, Problem> {
        self.keys.push(key);
        let map = self.unread.front().and_then(|value| value.read_lock::<Map>());
        let value = map.and_then(|map| map.get(key).cloned());
        value.map(|value| self.convert(&value, &format!("option `{key}`"))).transpose()
    }

    /// The only argument that is left.
    pub fn last<T: Argument>(mut self) -> Result<T, Problem> {
        let value = self.required()?;
        self.finish().map(|()| value)
    }

    /// Fails if an argument or an option has not been read.
    pub fn finish(mut self) -> Result<(), Problem> {
        if !self.keys.is_empty()
            && let Some(map) = self.optional::<Map>()?
            && let Some(key) = map.keys().find(|key| !self.keys.contains(&key.as_str()))
        {
            let (name, valid) = (name_in(self.usage), choices("options", &self.keys));
            return Err(Problem::Script(format!("{name} has no option `{key}`; {valid}")));
        }
        match self.unread.front() {
            Some(extra) => Err(self.misuse(&format!("has no use for the argument {extra:?}"))),
            None => Ok(()),
        }
    }

    /// A problem with this call, shown beside a right one.
    pub fn misuse(&self, complaint: &str) -> Problem {
        Problem::Script(format!("{} {complaint}; a call is {}", name_in(self.usage), self.usage))
    }

    fn convert<T: Argument>(&self, value: &Dynamic, role: &str) -> Result<T, Problem> {
        T::read(value).ok_or_else(|| {
            let given = if value.is::<WholeRegion>() { "a region" } else { &format!("{value:?}") };
            self.misuse(&format!("needs {} as {role}, not {given}", T::wanted()))
        })
    }
}

/// What `region()` gives: every statement of the draft at this position.
#[derive(Clone, Copy)]
pub struct WholeRegion(pub usize);

/// The first argument of a primitive.
pub struct Selection {
    /// The region, if the argument names it.
    pub region: Option<usize>,
    /// The statements in it.
    pub statements: Statements,
}

/// A list, or its only item.
pub struct OneOrMore<T>(pub Vec<T>);

/// Implements [`Argument`] from what a message asks for and how a value is read.
macro_rules! argument {
    ($type:ty, $wanted:literal, |$value:ident| $read:expr) => {
        impl Argument for $type {
            fn wanted() -> String {
                $wanted.to_owned()
            }

            fn read($value: &Dynamic) -> Option<Self> {
                $read
            }
        }
    };
}
pub(super) use argument;

argument!(i64, "an integer", |value| value.as_int().ok());
argument!(bool, "true or false", |value| value.as_bool().ok());
argument!(String, "a string", |value| value.clone().into_string().ok());
argument!(Map, "a map such as #{ key: value }", |value| value.clone().try_cast());
argument!(FnPtr, "a block such as || { ... }", |value| value.clone().try_cast());
argument!(Factor, "an integer", |value| i64::read(value).map(Factor::from));
argument!(usize, "an integer above 0", |value| {
    usize::try_from(i64::read(value)?).ok().filter(|&count| count > 0)
});
argument!(LoopRef, "a loop's name or level", |value| {
    String::read(value).map(LoopRef::Name).or_else(|| i64::read(value).map(LoopRef::Level))
});
argument!(Value, "an integer, a string, true or false", |value| {
    let integer = i64::read(value).map(Value::Integer);
    integer.or(String::read(value).map(Value::Text)).or(bool::read(value).map(Value::Flag))
});
argument!(Statements, "a statement's number or label, or a list of them", |value| {
    let number = i64::read(value).and_then(|number| number.try_into().ok());
    let single = number.map(Statements::Number).or(String::read(value).map(Statements::Label));
    single.or_else(|| Vec::read(value).map(Statements::List))
});
argument!(Selection, "region(), a statement's number or label, or a list of those two", |value| {
    Some(match value.clone().try_cast() {
        Some(WholeRegion(at)) => Selection { region: Some(at), statements: Statements::All },
        None => Selection { region: None, statements: Statements::read(value)? },
    })
});

impl<T: Argument> Argument for Vec<T> {
    fn wanted() -> String {
        format!("a list, each item {},", T::wanted())
    }

    fn read(value: &Dynamic) -> Option<Self> {
        value.read_lock::<Array>()?.iter().map(T::read).collect()
    }
}

impl<T: Argument> Argument for OneOrMore<T> {
    fn wanted() -> String {
        format!("{}, or a list of them,", T::wanted())
    }

    fn read(value: &Dynamic) -> Option<Self> {
        T::read(value).map(|only| vec![only]).or_else(|| Vec::read(value)).map(Self)
    }
}

impl From<Value> for Dynamic {
    fn from(value: Value) -> Self {
        match value {
            Value::Integer(value) => value.into(),
            Value::Text(value) => value.into(),
            Value::Flag(value) => value.into(),
        }
    }
}
