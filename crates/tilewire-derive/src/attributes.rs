use syn::meta::ParseNestedMeta;
use syn::{Attribute, Expr, Path, Type};

/// What the `#[wire(..)]` attributes of one type, variant or field say.
#[derive(Default)]
pub(crate) struct Attributes {
    pub(crate) codec: Option<Path>,
    pub(crate) id: Option<Expr>,
    pub(crate) tag: Option<Expr>,
    pub(crate) with: Option<Type>,
    pub(crate) skip: bool,
    pub(crate) no_bound: bool,
}

impl Attributes {
    pub(crate) fn of_type(attributes: &[Attribute]) -> syn::Result<Self> {
        Self::parse(attributes, "a type", &["id", "crate"])
    }

    pub(crate) fn of_variant(attributes: &[Attribute]) -> syn::Result<Self> {
        Self::parse(attributes, "a variant", &["id", "tag"])
    }

    pub(crate) fn of_field(attributes: &[Attribute]) -> syn::Result<Self> {
        Self::parse(attributes, "a field", &["with", "skip", "no_bound"])
    }

    fn parse(attributes: &[Attribute], place: &str, keys: &[&str]) -> syn::Result<Self> {
        let mut parsed = Self::default();
        let mut seen = Vec::new();
        for attribute in attributes.iter().filter(|a| a.path().is_ident("wire")) {
            attribute.parse_nested_meta(|meta| {
                let Some(&key) = keys.iter().find(|key| meta.path.is_ident(key)) else {
                    let keys = keys.join("`, `");
                    return Err(meta.error(format!("on {place}, `wire` takes one of `{keys}`")));
                };
                if seen.contains(&key) {
                    return Err(meta.error(format!("`{key}` is given twice")));
                }
                seen.push(key);
                parsed.set(key, &meta)
            })?;
        }
        Ok(parsed)
    }

    fn set(&mut self, key: &str, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        match key {
            "crate" => self.codec = Some(meta.value()?.parse()?),
            "id" => self.id = Some(meta.value()?.parse()?),
            "tag" => self.tag = Some(meta.value()?.parse()?),
            "with" => self.with = Some(meta.value()?.parse()?),
            "skip" => self.skip = true,
            "no_bound" => self.no_bound = true,
            _ => unreachable!("`{key}` is in no list of keys"),
        }
        if self.skip && self.with.is_some() {
            return Err(meta.error("a skipped field has no format: remove `skip` or `with`"));
        }
        Ok(())
    }
}
