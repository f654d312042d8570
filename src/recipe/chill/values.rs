//! Variables and arithmetic. A name with no value stands for itself, so `L2 < n - TJ` is a formula.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use num_integer::Integer as _;
use rhai::Dynamic;

use super::Result;
use super::syntax::Expression;
use crate::recipe::error::Problem;

/// How many items and characters a value may hold.
const LARGEST: usize = 1000;
const CONSTANTS: [(&str, i64); 9] = [
    ("False", 0),
    ("false", 0),
    ("True", 1),
    ("true", 1),
    ("strided", 0),
    ("counted", 1),
    ("global", 0),
    ("shared", 1),
    ("textured", 2),
];

#[derive(Debug, Clone)]
pub enum Value {
    Integer(i64),
    Text(String),
    Formula(String),
    List(Vec<Value>),
}

/// What names mean at one line of a script.
pub struct Variables {
    values: BTreeMap<String, Value>,
    /// What `num_statements()` gives.
    pub statements: usize,
}

impl Variables {
    pub fn new() -> Self {
        let values = CONSTANTS.map(|(name, value)| (name.to_owned(), Value::Integer(value)));
        Self { values: values.into(), statements: 0 }
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.values.insert(name.to_owned(), value);
    }

    pub fn values(&self, expressions: &[Expression]) -> Result<Vec<Value>> {
        expressions.iter().map(|each| self.value(each)).collect()
    }

    pub fn value(&self, expression: &Expression) -> Result<Value> {
        match expression {
            Expression::Integer(value) => Value::Integer(*value),
            Expression::Text(text) => Value::Text(text.clone()),
            Expression::Name(name) => {
                self.values.get(name).cloned().unwrap_or_else(|| Value::Formula(name.clone()))
            }
            Expression::List(items) => Value::List(self.values(items)?),
            Expression::Group(inner) => match self.value(inner)? {
                Value::Formula(text) => Value::Formula(format!("({text})")),
                other => other,
            },
            Expression::Negative(inner) => combine(Value::Integer(-1), "*", self.value(inner)?)?,
            Expression::Call(name, arguments) => self.call(name, &self.values(arguments)?)?,
            Expression::Chain(first, links) => {
                links.iter().try_fold(self.value(first)?, |left, (operator, right)| {
                    combine(left, operator, self.value(right)?)?.bounded()
                })?
            }
        }
        .bounded()
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Result<Value> {
        use Value::*;
        let range = |from: i64, to: i64| List((from..to).take(LARGEST).map(Integer).collect());
        Ok(match (name, arguments) {
            ("num_statements", []) => Integer(self.statements as i64),
            ("min", [Integer(a), Integer(b)]) => Integer(*a.min(b)),
            ("max", [Integer(a), Integer(b)]) => Integer(*a.max(b)),
            ("range", [Integer(to)]) => range(0, *to),
            ("range", [Integer(from), Integer(to)]) => range(*from, *to),
            ("list", [list @ List(_)]) => list.clone(),
            ("str", [value]) => Text(value.to_string()),
            _ => {
                return Err(Problem::Script(format!(
                    "{name}({}) has no value; the functions are min(a, b), max(a, b), range(from, to), list(items), str(value) and num_statements()",
                    arguments.iter().format(", ")
                )));
            }
        })
    }
}

fn combine(left: Value, operator: &str, right: Value) -> Result<Value> {
    use Value::*;
    let combined = match (&left, operator, &right) {
        (Integer(a), "+", Integer(b)) => a.checked_add(*b).map(Integer),
        (Integer(a), "-", Integer(b)) => a.checked_sub(*b).map(Integer),
        (Integer(a), "*", Integer(b)) => a.checked_mul(*b).map(Integer),
        (Integer(a), "/" | "//", Integer(b)) => {
            a.checked_div(*b).map(|_| Integer(num_integer::div_floor(*a, *b)))
        }
        (Integer(a), "%", Integer(b)) => a.checked_rem(*b).map(|_| Integer(a.mod_floor(b))),
        (Integer(_) | Formula(_), _, Integer(_) | Formula(_)) => {
            Some(Formula(format!("{left} {operator} {right}")))
        }
        (Text(a), "+", Text(b)) => Some(Text(format!("{a}{b}"))),
        (List(a), "+", List(b)) => Some(List([&a[..], b].concat())),
        (Text(pattern), "%", List(items)) => filled(pattern, items),
        (Text(pattern), "%", only) => filled(pattern, std::slice::from_ref(only)),
        _ => None,
    };
    combined.ok_or_else(|| Problem::Script(format!("{left} {operator} {right} has no value")))
}

/// Python's formatting, with `%d` and `%s`.
fn filled(pattern: &str, items: &[Value]) -> Option<Value> {
    let pattern = pattern.replace("%d", "%s");
    let pieces = pattern.split("%s").map(str::to_owned).collect_vec();
    let fits = pieces.len() == items.len() + 1;
    fits.then(|| {
        Value::Text(pieces.into_iter().interleave(items.iter().map(Value::to_string)).collect())
    })
}

impl Value {
    fn size(&self) -> usize {
        match self {
            Self::Integer(_) => 1,
            Self::Text(text) | Self::Formula(text) => text.len() + 1,
            // Dear enough to bound the depth too.
            Self::List(items) => items.iter().map(Self::size).sum::<usize>() + 10,
        }
    }

    fn bounded(self) -> Result<Self> {
        if self.size() <= LARGEST {
            return Ok(self);
        }
        Err(Problem::Script(format!("a value may hold at most {LARGEST} items and characters")))
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Text(text) | Self::Formula(text) => f.write_str(text),
            Self::List(items) => write!(f, "[{}]", items.iter().format(", ")),
        }
    }
}

impl From<Value> for Dynamic {
    fn from(value: Value) -> Self {
        match value {
            Value::Integer(value) => value.into(),
            Value::Text(text) | Value::Formula(text) => text.into(),
            Value::List(items) => Self::from_array(items.into_iter().map(Value::into).collect()),
        }
    }
}
