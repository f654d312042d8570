//! Replaces calls of the file's own pure functions by the expressions that they compute.

use std::collections::{BTreeSet, HashMap};

use super::context::File;
use super::program::Function;
use super::syntax::{Expression, Form, Node, Role, Shape, Statement};
use super::types::CType;
use super::unit::Tokens;
use super::{build, library, obstacle};
use crate::frontend::Refusal;
use crate::ir::POWER;

const MOST_NESTED_CALLS: usize = 16;
/// How many statements of called functions one region may run through.
const MOST_STEPS: usize = 100_000;

/// The expressions that stand for variables, by the variables' ids.
pub type Values = HashMap<usize, Node>;

/// Rewrites the expressions of one region.
pub struct Inliner<'a> {
    file: &'a File<'a>,
    /// The functions that were called.
    pub called: BTreeSet<&'a str>,
    /// The calls under way, with their functions' names.
    calls: Vec<(Tokens, &'a str)>,
    steps: usize,
}

impl<'a> Inliner<'a> {
    /// One that has seen no call.
    pub fn new(file: &'a File<'a>) -> Self {
        Self { file, called: BTreeSet::new(), calls: Vec::new(), steps: 0 }
    }

    /// The expression with `values` put in. It must assign nothing, and call only pure functions.
    pub fn pure(&mut self, node: &Node, values: &Values) -> Result<Node, Refusal> {
        let unit = self.file.unit;
        match &node.form {
            Form::Name(symbol) => return Ok(values.get(&symbol.id).unwrap_or(node).clone()),
            Form::Size(_) => return Ok(node.clone()),
            Form::Assign | Form::Postfix => {
                return Err(obstacle::SIDE_EFFECT.at(unit, &node.tokens));
            }
            Form::List => return Err(obstacle::INITIALISER.at(unit, &node.tokens)),
            Form::Refused(why) => return Err(why.at(unit, &node.tokens)),
            Form::Call(name)
                if self.file.program.function(name).is_none() && !is_library(name, node) =>
            {
                let help = "move the call out of the region, or define the function in this file so that it only returns a value";
                let message = format!("a region cannot call `{name}`, whose effects are unknown");
                return Err(unit.refusal(&node.tokens, message, help));
            }
            _ => {}
        }
        let operands = node.operands.iter().map(|operand| self.pure(operand, values));
        let mut operands = operands.collect::<Result<Vec<_>, _>>()?;
        let result = match &node.form {
            Form::Call(name) if let Some(function) = self.file.program.function(name) => {
                self.call(function, operands, &node.tokens)?
            }
            Form::Comma => operands.swap_remove(1),
            _ => build::rebuilt(node, operands),
        };
        match result.form {
            Form::Refused(why) => Err(why.at(unit, &node.tokens)),
            _ => Ok(result),
        }
    }

    fn call(
        &mut self,
        function: &'a Function,
        arguments: Vec<Node>,
        at: &Tokens,
    ) -> Result<Node, Refusal> {
        self.called.insert(&function.symbol.name);
        self.calls.push((at.clone(), &function.symbol.name));
        let result = match &function.symbol.ty {
            _ if self.calls.len() > MOST_NESTED_CALLS => {
                Err(self.impure("calls itself, or calls too deep"))
            }
            CType::Function(result, parameters) if parameters.len() == arguments.len() => {
                let pairs = parameters.iter().zip(arguments);
                let values = pairs.map(|(it, argument)| (it.id, build::cast(argument, &it.ty)));
                self.returned(vec![self.file.program.body(function)], values.collect(), result)
            }
            _ => Err(self.impure("has no fixed list of parameters")),
        };
        self.calls.pop();
        result
    }

    /// What a function returns once it has run through `due`, from its end.
    fn returned(
        &mut self,
        mut due: Vec<&Statement>,
        mut values: Values,
        ty: &CType,
    ) -> Result<Node, Refusal> {
        while let Some(statement) = due.pop() {
            self.steps += 1;
            match &statement.shape {
                _ if self.steps > MOST_STEPS => return Err(self.impure("is too large")),
                Shape::Block => due.extend(statement.inner.iter().rev()),
                Shape::Return(Some(value)) => {
                    return Ok(build::cast(self.pure(value, &values)?, ty));
                }
                Shape::If(test) => {
                    let mut operands = vec![self.pure(test, &values)?];
                    for arm in [statement.inner.first(), statement.inner.get(1)] {
                        let due = due.iter().copied().chain(arm).collect();
                        operands.push(self.returned(due, values.clone(), ty)?);
                    }
                    return Ok(build::cast(
                        build::node(Form::Select, operands, test.tokens.clone()),
                        ty,
                    ));
                }
                Shape::Expression(_) | Shape::Declaration(_) => {
                    for assignment in statement.expressions() {
                        self.assign(assignment, &mut values)?;
                    }
                }
                Shape::Refused(why) => return Err(why.at(self.file.unit, &statement.tokens)),
                _ => return Err(self.impure("does more than assign, choose and return a value")),
            }
        }
        Err(self.impure("may end without returning a value"))
    }

    fn assign(&mut self, node: &Node, values: &mut Values) -> Result<(), Refusal> {
        let Some((target, value)) = node.as_assignment() else {
            return self.pure(node, values).map(drop);
        };
        let Some(own) = target.as_name().filter(|symbol| symbol.role != Role::Static) else {
            return Err(self.impure("writes to more than its own variables"));
        };
        values.insert(own.id, build::cast(self.pure(value, values)?, &own.ty));
        Ok(())
    }

    fn impure(&self, cause: &str) -> Refusal {
        let (call, name) = &self.calls[self.calls.len() - 1];
        let help = "write what it does in the region, or move the call out of it";
        self.file.unit.refusal(call, format!("a region cannot call `{name}`, which {cause}"), help)
    }
}

fn is_library(name: &str, call: &Expression) -> bool {
    name == POWER
        || library::signature(name).is_some_and(|signature| {
            signature.parameters.len() == call.operands.len()
                && call.ty.arithmetic() == Some(signature.result)
        })
}
