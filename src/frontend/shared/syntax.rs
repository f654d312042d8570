//! The syntax tree of a function. Names are resolved and expressions typed.

use std::rc::Rc;

use super::obstacle::Obstacle;
use super::types::CType;
use super::unit::Tokens;
use crate::ir::{BinaryOp, UnaryOp};

/// Something that a declaration names.
pub struct Symbol {
    /// Tells it from all others.
    pub id: usize,
    /// The token that first declared it.
    pub at: usize,
    /// Its identifier.
    pub name: String,
    /// Its type.
    pub ty: CType,
    /// What it is.
    pub role: Role,
    /// The constant that it starts as, or that an enumerator is.
    pub initial: Option<i128>,
}

/// What a name stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A parameter or a plain local variable.
    Automatic,
    /// The same, without an address.
    Register,
    /// A function, or a variable that others can read: one that lasts as long as the program, or a
    /// dummy argument in Fortran.
    Static,
    /// The same in Fortran, if another name may stand for its storage: a pointer, an equivalence.
    Shared,
    /// A named constant in Fortran, or what an inquiry such as `size(a, 1)` gives. It has no address.
    Constant,
    /// A type.
    Typedef,
    /// A constant of an enumeration.
    Enumerator,
}

/// Trees share nodes.
pub type Node = Rc<Expression>;

/// An expression. `build` makes them.
pub struct Expression {
    /// What it does.
    pub form: Form,
    /// With what.
    pub operands: Vec<Node>,
    /// Its type.
    pub ty: CType,
    /// Its value, if it is an integer constant.
    pub constant: Option<i128>,
    /// Where it stands.
    pub tokens: Tokens,
    /// The length of the longest way down from it.
    pub height: usize,
    /// How many nodes it has, counting shared ones each time.
    pub size: usize,
}

/// What an expression does with its operands.
#[derive(Clone)]
pub enum Form {
    /// Any integer constant: a literal, an enumerator, a `sizeof`.
    Integer(i128),
    /// A floating-point constant.
    Float(String),
    /// A variable or a function.
    Name(Rc<Symbol>),
    /// A macro or a named constant that may be a size. The operand is its value.
    Size(String),
    /// `-x`, `!x`, `~x`
    Unary(UnaryOp),
    /// `x + y` and its kin.
    Binary(BinaryOp),
    /// `(x)` around a real in Fortran, where it limits what the compiler may regroup.
    Group,
    /// `x ? y : z`
    Select,
    /// A conversion to the expression's type.
    Cast,
    /// `x = y`. Compound assignments and prefix increments are spelled out.
    Assign,
    /// `x++` or `x--`, with the operands of the assignment that it makes.
    Postfix,
    /// `x, y`
    Comma,
    /// `x[y]`, and `*x` as `x[0]`.
    Index,
    /// `&x`
    Address,
    /// `x.name`, or `x->name` if the operand is no record.
    Member(String),
    /// A call of the named function.
    Call(String),
    /// `{x, y}`
    List,
    /// Anything else.
    Refused(Obstacle),
}

impl Expression {
    /// This node and all below it.
    pub fn parts(&self) -> Vec<&Self> {
        let mut parts = vec![self];
        let mut next = 0;
        while let Some(part) = parts.get(next) {
            parts.extend(part.operands.iter().map(Rc::as_ref));
            next += 1;
        }
        parts
    }

    /// The variable, if this is just its name.
    pub fn as_name(&self) -> Option<&Rc<Symbol>> {
        match &self.form {
            Form::Name(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// The target and the value, if this assigns.
    pub fn as_assignment(&self) -> Option<(&Node, &Node)> {
        matches!(self.form, Form::Assign | Form::Postfix)
            .then(|| (&self.operands[0], &self.operands[1]))
    }

    /// The variables that it names.
    pub fn names(&self) -> impl Iterator<Item = &Rc<Symbol>> {
        self.parts().into_iter().filter_map(Self::as_name)
    }

    /// Whether it names the variable.
    pub fn mentions(&self, symbol: &Symbol) -> bool {
        self.names().any(|name| name.id == symbol.id)
    }

    /// The [path](Self::path) that a chain of subscripts and members starts from.
    pub fn base(&self) -> Option<&Self> {
        match &self.form {
            Form::Name(_) => Some(self),
            Form::Member(_) if self.path().is_some() => Some(self),
            Form::Index | Form::Member(_) => self.operands[0].base(),
            _ => None,
        }
    }

    /// Tells its base from all others, shadowed ones included.
    pub fn base_key(&self) -> Option<(usize, String)> {
        let base = self.base()?;
        Some((base.names().next()?.id, base.path()?))
    }

    /// Whether the two are the same, but for where they stand.
    pub fn is_same(&self, other: &Self) -> bool {
        let same_form = match (&self.form, &other.form) {
            (Form::Name(a), Form::Name(b)) => a.id == b.id,
            (Form::Integer(a), Form::Integer(b)) => a == b,
            (Form::Size(a), Form::Size(b)) | (Form::Member(a), Form::Member(b)) => a == b,
            (Form::Binary(a), Form::Binary(b)) => a == b,
            (Form::Index, Form::Index) | (Form::Cast, Form::Cast) => true,
            _ => false,
        };
        same_form
            && self.ty.arithmetic() == other.ty.arithmetic()
            && self.operands.iter().zip(&other.operands).all(|(a, b)| a.is_same(b))
    }

    /// Its spelling, if it is a variable or a member of one: `n`, `g->size.rows`.
    pub fn path(&self) -> Option<String> {
        match &self.form {
            Form::Name(symbol) => Some(symbol.name.clone()),
            Form::Member(name) => {
                let sign = if self.operands[0].ty.element().is_some() { "->" } else { "." };
                Some(format!("{}{sign}{name}", self.operands[0].path()?))
            }
            _ => None,
        }
    }
}

/// The operands of a row of commas.
pub fn sequence(expression: &Node) -> Vec<Node> {
    match expression.form {
        Form::Comma => expression.operands.iter().flat_map(sequence).collect(),
        _ => vec![expression.clone()],
    }
}

/// A statement.
#[derive(Clone)]
pub struct Statement {
    /// What it does.
    pub shape: Shape,
    /// The statements directly inside: a block's, the arms of an `if`, a loop's body.
    pub inner: Vec<Statement>,
    /// Where it stands.
    pub tokens: Tokens,
}

/// What a statement does.
#[derive(Clone)]
pub enum Shape {
    /// Evaluates this.
    Expression(Node),
    /// Declares these.
    Declaration(Vec<Declared>),
    /// Runs its inner statements in turn.
    Block,
    /// Runs its first inner statement, or else any second.
    If(Node),
    /// A `for` loop. One that declares variables stands in a block with their declaration.
    For(Header),
    /// Names its inner statement.
    Label(String),
    /// A pragma.
    Pragma(String),
    /// Returns this.
    Return(Option<Node>),
    /// `continue`
    Continue,
    /// Anything else.
    Refused(Obstacle),
}

/// What stands in the parentheses of a `for`.
#[derive(Clone)]
pub struct Header {
    /// Evaluated once, in turn.
    pub start: Vec<Node>,
    /// Evaluated before each iteration.
    pub test: Option<Node>,
    /// Evaluated after each, in turn.
    pub step: Vec<Node>,
}

/// One name in a declaration.
#[derive(Clone)]
pub struct Declared {
    /// What is declared.
    pub symbol: Rc<Symbol>,
    /// The name with its stars and brackets.
    pub declarator: Tokens,
    /// The initialiser, as an assignment to the name.
    pub assignment: Option<Node>,
}

impl Header {
    /// The variables that the loop sets before it reads them.
    pub fn counters(&self) -> impl Iterator<Item = &Rc<Symbol>> {
        let sets = self.start.iter().filter_map(|start| start.as_assignment()?.0.as_name());
        sets.filter(|symbol| {
            let names = self.start.iter().flat_map(|start| start.names());
            names.filter(|name| name.id == symbol.id).count() == 1
        })
    }
}

impl Statement {
    /// One with no statement inside.
    pub fn simple(shape: Shape, tokens: Tokens) -> Self {
        Self { shape, inner: Vec::new(), tokens }
    }

    /// A block.
    pub fn block(inner: Vec<Self>, tokens: Tokens) -> Self {
        Self { shape: Shape::Block, inner, tokens }
    }

    /// Without braces that hold one statement.
    pub fn unwrapped(&self) -> &Self {
        match (&self.shape, &self.inner[..]) {
            (Shape::Block, [only]) => only.unwrapped(),
            _ => self,
        }
    }

    /// Whether it is or has a `for` loop.
    pub fn has_loop(&self) -> bool {
        matches!(self.shape, Shape::For(_)) || self.inner.iter().any(Self::has_loop)
    }

    /// This statement and all inside it.
    pub fn parts(&self) -> Vec<&Self> {
        let mut parts = vec![self];
        let mut next = 0;
        while let Some(part) = parts.get(next) {
            parts.extend(&part.inner);
            next += 1;
        }
        parts
    }

    /// Its own expressions, without those of inner statements.
    pub fn expressions(&self) -> Vec<&Node> {
        match &self.shape {
            Shape::Expression(only) | Shape::If(only) | Shape::Return(Some(only)) => vec![only],
            Shape::Declaration(names) => names.iter().flat_map(|name| &name.assignment).collect(),
            Shape::For(Header { start, test, step }) => {
                start.iter().chain(test).chain(step).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Every node of every expression in it.
    pub fn nodes(&self) -> impl Iterator<Item = &Expression> {
        self.parts().into_iter().flat_map(Self::expressions).flat_map(|node| node.parts())
    }

    /// Everything that it assigns to.
    pub fn targets(&self) -> impl Iterator<Item = &Node> {
        self.nodes().filter_map(|node| Some(node.as_assignment()?.0))
    }

    /// The headers of the `for` loops in it.
    pub fn loops(&self) -> impl Iterator<Item = &Header> {
        self.parts().into_iter().filter_map(|part| match &part.shape {
            Shape::For(header) => Some(header),
            _ => None,
        })
    }
}
