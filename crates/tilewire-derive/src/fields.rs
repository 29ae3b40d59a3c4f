//! The code that writes and reads the fields of one struct or variant.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Ident, Member, Type, WherePredicate, parse_quote};

use crate::attributes::Attributes;

pub(crate) struct Fields<'a> {
    /// `Self` or `Self::Variant`.
    constructor: TokenStream,
    fields: Vec<Field<'a>>,
}

pub(crate) struct Field<'a> {
    pub(crate) ty: &'a Type,
    member: Member,
    binding: Ident,
    attributes: Attributes,
}

/// What errors call the owner of some fields.
#[derive(Clone, Copy)]
pub(crate) struct Owner<'a> {
    pub(crate) name: &'a str,
    pub(crate) variant: Option<&'a str>,
}

impl<'a> Owner<'a> {
    pub(crate) fn named(name: &'a str) -> Self {
        Self {
            name,
            variant: None,
        }
    }
}

impl<'a> Fields<'a> {
    pub(crate) fn parse(constructor: TokenStream, fields: &'a syn::Fields) -> syn::Result<Self> {
        let fields = fields.iter().zip(fields.members()).enumerate();
        let fields = fields.map(|(index, (field, member))| {
            Ok(Field {
                ty: &field.ty,
                member,
                binding: format_ident!("__field{index}"),
                attributes: Attributes::of_field(&field.attrs)?,
            })
        });
        Ok(Self {
            constructor,
            fields: fields.collect::<syn::Result<_>>()?,
        })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter()
    }

    /// The type in `Name(Type)`.
    pub(crate) fn wrapped(&self) -> Option<&'a Type> {
        match self.fields.as_slice() {
            [field] if matches!(field.member, Member::Unnamed(_)) => Some(field.ty),
            _ => None,
        }
    }

    /// A pattern for `*self` that binds the fields for [`Self::write`].
    pub(crate) fn pattern(&self) -> TokenStream {
        let constructor = &self.constructor;
        let bindings = self.sent().map(
            |Field {
                 member, binding, ..
             }| quote!(#member: ref #binding),
        );
        quote!(#constructor { #(#bindings,)* .. })
    }

    /// Statements that write the fields to `__writer`.
    pub(crate) fn write(&self, owner: Owner<'_>) -> TokenStream {
        let statements = self.sent().map(|field| {
            let implementation = field.implementation(&encode_trait());
            let (binding, locate) = (&field.binding, self.locate(field, owner));
            quote!(#implementation::encode(#binding, __writer).map_err(|__error| __error.#locate)?;)
        });
        statements.collect()
    }

    /// An expression that reads the fields from `__reader`, and builds the value.
    pub(crate) fn read(&self, owner: Owner<'_>) -> TokenStream {
        let constructor = &self.constructor;
        let values = self.iter().map(|field| {
            let member = &field.member;
            if field.attributes.skip {
                return quote_spanned!(field.ty.span()=> #member: ::core::default::Default::default());
            }
            let implementation = field.implementation(&decode_trait());
            let locate = self.locate(field, owner);
            quote!(#member: #implementation::decode(__reader).map_err(|__error| __error.#locate)?)
        });
        quote!(#constructor { #(#values),* })
    }

    /// A constant expression for the size of the fields, as the trait `codec` knows it.
    pub(crate) fn fixed_size(&self, codec: &TokenStream) -> TokenStream {
        let implementations = self.sent().map(|field| field.implementation(codec));
        quote!(__codec::sizes::total_size(&[#(#implementations::FIXED_SIZE),*]))
    }

    /// A constant expression for the fewest bytes that the fields take.
    pub(crate) fn min_size(&self) -> TokenStream {
        let sizes = self.sent().map(|field| {
            let implementation = field.implementation(&decode_trait());
            match field.attributes.with {
                Some(_) => quote!(__codec::sizes::min_size(#implementation::FIXED_SIZE)),
                None => quote!(#implementation::MIN_SIZE),
            }
        });
        quote!(0 #(+ #sizes)*)
    }

    /// An expression for the `Shape` of the fields, which belong to the type called `name`.
    pub(crate) fn shape(&self, name: &str) -> TokenStream {
        let fields = self.sent().map(|field| {
            let ty = field.ty;
            let name = match &field.member {
                Member::Named(ident) => ident.unraw().to_string(),
                Member::Unnamed(_) => String::new(),
            };
            match &field.attributes.with {
                Some(format) => quote!((#name, __codec::Shape::of_format::<#format, #ty>())),
                None => quote!((#name, __codec::Shape::of::<#ty>())),
            }
        });
        quote!(__codec::Shape::of_fields(#name, ::core::convert::From::from([#(#fields),*])))
    }

    fn sent(&self) -> impl Iterator<Item = &Field<'a>> {
        self.iter().filter(|field| !field.attributes.skip)
    }

    /// The method call that tells an error where it arose.
    fn locate(&self, field: &Field<'_>, Owner { name, variant }: Owner<'_>) -> TokenStream {
        let member = match &field.member {
            Member::Named(ident) => Some(ident.unraw().to_string()),
            Member::Unnamed(_) if self.wrapped().is_some() => None,
            Member::Unnamed(position) => Some(position.index.to_string()),
        };
        let path: Vec<&str> = variant.into_iter().chain(member.as_deref()).collect();
        match path.join(".").as_str() {
            "" => quote!(in_packet(#name)),
            path => quote!(in_field(#name, #path)),
        }
    }
}

impl Field<'_> {
    pub(crate) fn encode_bound(&self) -> Option<WherePredicate> {
        let bound = self.bound(encode_trait());
        bound.filter(|_| !self.attributes.skip)
    }

    pub(crate) fn decode_bound(&self) -> Option<WherePredicate> {
        if self.attributes.skip {
            self.bound(quote!(::core::default::Default))
        } else {
            self.bound(decode_trait())
        }
    }

    fn bound(&self, without_format: TokenStream) -> Option<WherePredicate> {
        let ty = self.ty;
        (!self.attributes.no_bound).then(|| match &self.attributes.with {
            Some(format) => parse_quote!(#format: __codec::Format<#ty>),
            None => parse_quote!(#ty: #without_format),
        })
    }

    /// `<Type as Trait>`: the field's format if it has one, or else its own type as `codec`.
    fn implementation(&self, codec: &TokenStream) -> TokenStream {
        let ty = self.ty;
        match &self.attributes.with {
            Some(format) => quote!(<#format as __codec::Format<#ty>>),
            None => quote!(<#ty as #codec>),
        }
    }
}

pub(crate) fn encode_trait() -> TokenStream {
    quote!(__codec::Encode)
}

pub(crate) fn decode_trait() -> TokenStream {
    quote!(__codec::Decode<'__de>)
}
