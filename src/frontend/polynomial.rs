//! Integer polynomials, as flat subscripts are before they are taken apart.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Sub};

use itertools::Itertools;

use crate::ir::{Affine, Term};

/// A sum of products of terms. Arithmetic saturates, as [`Affine`]'s does.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Polynomial(BTreeMap<Vec<Term>, i64>);

impl Polynomial {
    /// The sum of these products, each with its coefficient.
    pub fn new(products: impl IntoIterator<Item = (Vec<Term>, i64)>) -> Self {
        let mut sum = BTreeMap::new();
        for (mut factors, coefficient) in products {
            factors.sort();
            let total: &mut i64 = sum.entry(factors).or_default();
            *total = total.saturating_add(coefficient).max(-i64::MAX);
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Self(sum)
    }

    /// Each product with its coefficient. The constant has no factors.
    pub fn products(&self) -> impl Iterator<Item = (&[Term], i64)> {
        self.0.iter().map(|(factors, coefficient)| (factors.as_slice(), *coefficient))
    }

    /// The same value, if no terms are multiplied together.
    pub fn as_affine(&self) -> Option<Affine> {
        self.products().try_fold(Affine::default(), |sum, (factors, coefficient)| match factors {
            [] => Some(sum + coefficient),
            [term] => Some(sum + Affine::from(term.clone()) * coefficient),
            _ => None,
        })
    }

    /// Every term that occurs.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.0.keys().flatten().unique()
    }

    /// The terms that are multiplied by other terms.
    pub fn multiplied_terms(&self) -> impl Iterator<Item = &Term> {
        self.0.keys().filter(|factors| factors.len() > 1).flatten().unique()
    }

    /// What `term` is multiplied by.
    pub fn stride(&self, term: &Term) -> Self {
        Self::new(self.products().filter_map(|(factors, coefficient)| {
            let mut rest = factors.to_vec();
            rest.remove(factors.iter().position(|factor| factor == term)?);
            Some((rest, coefficient))
        }))
    }

    /// The greatest absolute value, while no term is further than `reach` from zero.
    pub fn peak(&self, reach: i64) -> i64 {
        self.products().fold(0, |sum, (factors, coefficient)| {
            let product = reach.saturating_pow(factors.len() as u32);
            sum.saturating_add(product.saturating_mul(coefficient.abs()))
        })
    }
}

impl<T: Into<Affine>> From<T> for Polynomial {
    fn from(value: T) -> Self {
        let value = value.into();
        let terms = value.terms().iter().map(|(term, factor)| (vec![term.clone()], *factor));
        Self::new(terms.chain([(Vec::new(), value.offset())]))
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: Self) -> Polynomial {
        Polynomial::new(self.0.clone().into_iter().chain(other.0.clone()))
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: Self) -> Polynomial {
        self + &(other * &Polynomial::from(-1))
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: Self) -> Polynomial {
        let pairs = self.0.iter().cartesian_product(&other.0);
        Polynomial::new(pairs.map(|((a, x), (b, y))| ([&a[..], b].concat(), x.saturating_mul(*y))))
    }
}
