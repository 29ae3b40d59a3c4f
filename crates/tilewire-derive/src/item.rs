//! The type that a derive is applied to.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Expr, Generics, Ident, WherePredicate, parse_quote};

use crate::attributes::Attributes;
use crate::fields::{Field, Fields};

pub(crate) struct Item<'a> {
    pub(crate) ident: &'a Ident,
    pub(crate) generics: &'a Generics,
    pub(crate) attributes: Attributes,
    pub(crate) body: Body<'a>,
}

pub(crate) enum Body<'a> {
    Struct(Fields<'a>),
    Enum(Vec<Variant<'a>>),
}

pub(crate) struct Variant<'a> {
    pub(crate) ident: &'a Ident,
    pub(crate) attributes: Attributes,
    pub(crate) discriminant: Option<&'a Expr>,
    pub(crate) fields: Fields<'a>,
}

impl<'a> Item<'a> {
    pub(crate) fn parse(input: &'a DeriveInput) -> syn::Result<Self> {
        let body = match &input.data {
            Data::Struct(data) => Body::Struct(Fields::parse(quote!(Self), &data.fields)?),
            Data::Enum(data) => {
                let variants = data.variants.iter().map(Variant::parse);
                Body::Enum(variants.collect::<syn::Result<_>>()?)
            }
            Data::Union(data) => {
                let message = "a union has no wire layout: use a struct or an enum";
                return Err(syn::Error::new_spanned(data.union_token, message));
            }
        };
        Ok(Self {
            ident: &input.ident,
            generics: &input.generics,
            attributes: Attributes::of_type(&input.attrs)?,
            body,
        })
    }

    pub(crate) fn name(&self) -> String {
        self.ident.unraw().to_string()
    }

    /// The path of the codec, as the crate that is being compiled can name it.
    pub(crate) fn codec_path(&self) -> syn::Result<TokenStream> {
        if let Some(path) = &self.attributes.codec {
            return Ok(path.to_token_stream());
        }
        dependency("tilewire-codec")
            .or_else(|| dependency("tilewire").map(|engine| quote!(#engine::codec)))
            .ok_or_else(|| {
                let message = "neither `tilewire` nor `tilewire-codec` is in Cargo.toml: \
                               add one, or name the codec with `#[wire(crate = path)]`";
                syn::Error::new(Span::call_site(), message)
            })
    }

    /// `impl<..> Trait for Type<..> where ..`, for a trait that writes the fields.
    pub(crate) fn encode_header(&self, name: TokenStream) -> TokenStream {
        self.header(self.bounded(Field::encode_bound), name)
    }

    /// The same for a trait that reads the fields, from bytes that live for `'__de`.
    pub(crate) fn decode_header(&self, name: TokenStream) -> TokenStream {
        let mut generics = self.bounded(Field::decode_bound);
        let borrows = self.generics.lifetimes().map(|param| &param.lifetime);
        generics
            .params
            .insert(0, parse_quote!('__de: #(#borrows)+*));
        self.header(generics, name)
    }

    pub(crate) fn header(&self, generics: Generics, name: TokenStream) -> TokenStream {
        let ident = self.ident;
        let (parameters, _, bounds) = generics.split_for_impl();
        let (_, arguments, _) = self.generics.split_for_impl();
        quote! {
            #[automatically_derived]
            impl #parameters #name for #ident #arguments #bounds
        }
    }

    /// Whether `code` uses a type or const parameter.
    pub(crate) fn is_generic(&self, code: &impl ToTokens) -> bool {
        mentions(code.to_token_stream(), &|ident| {
            self.generics.type_params().any(|p| p.ident == *ident)
                || self.generics.const_params().any(|p| p.ident == *ident)
        })
    }

    /// The type's generics, with a bound on each field that depends on a type parameter.
    ///
    /// Bounding fields instead of parameters lets `Update<G> { view: G::View }` work for a `G`
    /// that is never sent. A field that holds the type itself would make the bound circular.
    fn bounded(&self, bound: fn(&Field<'a>) -> Option<WherePredicate>) -> Generics {
        let is_itself = |ident: &Ident| ident == self.ident || ident == "Self";
        let bounds = self
            .fields()
            .into_iter()
            .filter(|field| !mentions(field.ty.to_token_stream(), &is_itself))
            .filter_map(bound)
            .filter(|bound| self.is_generic(bound));
        let mut generics = self.generics.clone();
        generics.make_where_clause().predicates.extend(bounds);
        generics
    }

    fn fields(&self) -> Vec<&Field<'a>> {
        match &self.body {
            Body::Struct(fields) => fields.iter().collect(),
            Body::Enum(variants) => variants.iter().flat_map(|v| v.fields.iter()).collect(),
        }
    }
}

impl<'a> Variant<'a> {
    fn parse(variant: &'a syn::Variant) -> syn::Result<Self> {
        let ident = &variant.ident;
        Ok(Self {
            ident,
            attributes: Attributes::of_variant(&variant.attrs)?,
            discriminant: variant.discriminant.as_ref().map(|(_, value)| value),
            fields: Fields::parse(quote!(Self::#ident), &variant.fields)?,
        })
    }

    pub(crate) fn name(&self) -> String {
        self.ident.unraw().to_string()
    }
}

/// The path of a package in Cargo.toml. Both of ours can name themselves as others name them.
fn dependency(package: &str) -> Option<TokenStream> {
    let name = match crate_name(package).ok()? {
        FoundCrate::Itself => package.replace('-', "_"),
        FoundCrate::Name(name) => name,
    };
    let ident = format_ident!("{name}");
    Some(quote!(::#ident))
}

/// Whether a path in `tokens` starts with a wanted name.
fn mentions(tokens: TokenStream, is_wanted: &impl Fn(&Ident) -> bool) -> bool {
    let mut colons = 0;
    tokens.into_iter().any(|token| {
        let starts_path = colons < 2;
        let is_colon = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':');
        colons = if is_colon { colons + 1 } else { 0 };
        match token {
            TokenTree::Ident(ident) => starts_path && is_wanted(&ident),
            TokenTree::Group(group) => mentions(group.stream(), is_wanted),
            TokenTree::Punct(_) | TokenTree::Literal(_) => false,
        }
    })
}
