//! The questions that a recipe asks, and who answers them.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

/// What a parameter can be. It prints as `--set` takes it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// A size, a factor or a distance.
    Integer(i64),
    /// A name.
    Text(String),
    /// On or off.
    Flag(bool),
}

/// An open parameter.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// Unique in its recipe.
    pub name: String,
    /// At least one, all different and of one type.
    pub options: Vec<Value>,
    /// The position of the option that the recipe's author prefers.
    pub default: usize,
}

/// A question with the option that was taken. A fixed parameter has no other.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    /// What was asked.
    pub question: Question,
    /// A position in its options.
    pub choice: usize,
}

/// Picks a point of a space, one question at a time.
pub trait Chooser {
    /// The position of one of the options, of which there are at least two.
    fn choose(&mut self, question: &Question) -> usize;
}

/// Parameters by name, with their values as the user spelled them.
pub type Fixed = BTreeMap<String, String>;

impl<F: FnMut(&Question) -> usize> Chooser for F {
    fn choose(&mut self, question: &Question) -> usize {
        self(question)
    }
}

impl Answer {
    /// The option that was taken.
    pub fn value(&self) -> &Value {
        &self.question.options[self.choice]
    }
}

impl Value {
    /// Its type, as messages call it.
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Integer(_) => "an integer",
            Self::Text(_) => "a string",
            Self::Flag(_) => "true or false",
        }
    }

    /// Reads a value of the same type as this one.
    pub(super) fn parse_like(&self, text: &str) -> Option<Self> {
        match self {
            Self::Integer(_) => text.parse().ok().map(Self::Integer),
            Self::Text(_) => Some(Self::Text(text.to_owned())),
            Self::Flag(_) => text.parse().ok().map(Self::Flag),
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
            Self::Flag(value) => value.fmt(f),
        }
    }
}
