//! Takes the steps out of subscripts, as in `x[k++] = y[++m]`.
//!
//! C forbids any other use of such a variable in the statement, so they can stand before and after it.

use super::build;
use super::syntax::{Form, Node, Role};

/// The assignment without its steps, between those that come before and after it.
pub fn in_order(assignment: &Node) -> Vec<Node> {
    let mut steps = Vec::new();
    let plain = without_steps(assignment, false, &mut steps);
    let (after, before): (Vec<_>, Vec<_>) =
        steps.into_iter().partition(|step| matches!(step.form, Form::Postfix));
    [before, vec![plain], after].concat()
}

fn without_steps(node: &Node, in_subscript: bool, steps: &mut Vec<Node>) -> Node {
    if let Some((target, _)) = node.as_assignment().filter(|_| in_subscript) {
        // A function called in the same statement could read a static variable at either time.
        if target.as_name().is_none_or(|symbol| symbol.role == Role::Static) {
            return node.clone();
        }
        // A compound assignment names its target twice.
        if steps.iter().all(|step| !Node::ptr_eq(step, node)) {
            steps.push(node.clone());
        }
        return target.clone();
    }
    let evaluates_all = match &node.form {
        Form::Binary(operator) => !operator.short_circuits(),
        Form::Assign | Form::Postfix | Form::Index | Form::Member(_) => true,
        Form::Cast | Form::Unary(_) | Form::Call(_) => true,
        _ => false,
    };
    if !evaluates_all {
        return node.clone();
    }
    let operands = node.operands.iter().enumerate().map(|(at, operand)| {
        without_steps(operand, in_subscript || (at == 1 && matches!(node.form, Form::Index)), steps)
    });
    build::rebuilt(node, operands.collect())
}
