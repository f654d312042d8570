//! The tree of answers given so far, which keeps any strategy from visiting a point twice.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use crate::recipe::{Answer, Chooser, Question};

/// The points of a space that have been visited.
#[derive(Default)]
pub(super) struct Visited(Rc<RefCell<Node>>);

#[derive(Default)]
struct Node {
    /// By the position of the answer to the next open question.
    children: HashMap<usize, Rc<RefCell<Node>>>,
    /// Whether every point below has been visited.
    exhausted: bool,
}

impl Visited {
    /// Marks the point that these answers lead to.
    pub fn insert(&mut self, answers: &[Answer]) {
        self.0.borrow_mut().insert(answers);
    }

    pub fn is_exhausted(&self) -> bool {
        self.0.borrow().exhausted
    }

    /// Follows `chooser`, but where its answer leads only to visited points takes the nearest one
    /// that does not.
    pub fn steer(&self, mut chooser: Box<dyn Chooser>) -> Box<dyn Chooser> {
        let mut place = Some(Rc::clone(&self.0));
        Box::new(move |question: &Question| {
            let wanted = chooser.choose(question);
            let Some(node) = place.take() else { return wanted };
            let children = &node.borrow().children;
            let open = (0..question.options.len())
                .filter(|at| !children.get(at).is_some_and(|child| child.borrow().exhausted));
            let choice = open.min_by_key(|at| at.abs_diff(wanted)).unwrap_or(wanted);
            place = children.get(&choice).cloned();
            choice
        })
    }
}

impl Node {
    fn insert(&mut self, answers: &[Answer]) {
        match answers {
            [] => self.exhausted = true,
            [fixed, rest @ ..] if fixed.question.options.len() == 1 => self.insert(rest),
            [answer, rest @ ..] => {
                self.children.entry(answer.choice).or_default().borrow_mut().insert(rest);
                self.exhausted = self.children.len() == answer.question.options.len()
                    && self.children.values().all(|child| child.borrow().exhausted);
            }
        }
    }
}
