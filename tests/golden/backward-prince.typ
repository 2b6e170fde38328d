=== chain, binary_cross_entropy, scalar
$
  ℓ_(i) & = class("normal", −) \( y_(i) thin class("normal", upright("log"))\[ y \] + \( 1 − y_(i) \) thin class("normal", upright("log"))\[ 1 − y \] \) \
  frac(∂ ℓ_(i), ∂ f') & = frac(∂ ℓ_(i), ∂ y) frac(∂ y, ∂ f') = frac(y − y_(i), y \( 1 − y \)) thin y \( 1 − y \) = y − y_(i) \
  frac(∂ ℓ_(i), ∂ f') & = y − y_(i) \
  frac(∂ ℓ_(i), ∂ ϕ_(1)) & = frac(∂ ℓ_(i), ∂ f') h_(1) \
  frac(∂ ℓ_(i), ∂ f_(1)) & = upright(a)' \[ f_(1) \] thin ϕ_(1) frac(∂ ℓ_(i), ∂ f') \
  frac(∂ ℓ_(i), ∂ θ_(1 0)) & = frac(∂ ℓ_(i), ∂ f_(1)) \
  frac(∂ ℓ_(i), ∂ θ_(1 1)) & = frac(∂ ℓ_(i), ∂ f_(1)) x \
  upright(a)' \[ z \] & = upright(a) \[ z \] thin \( 1 − upright(a) \[ z \] \)
$

=== chain, binary_cross_entropy, index
#block(breakable: false, width: 100%)[$
  ℓ_(i) & = class("normal", −) \( y_(i) thin class("normal", upright("log"))\[ y \] + \( 1 − y_(i) \) thin class("normal", upright("log"))\[ 1 − y \] \) \
  frac(∂ ℓ_(i), ∂ f') & = frac(∂ ℓ_(i), ∂ y) frac(∂ y, ∂ f') = frac(y − y_(i), y \( 1 − y \)) thin y \( 1 − y \) = y − y_(i) \
  frac(∂ ℓ_(i), ∂ ϕ_(1)) & = frac(∂ ℓ_(i), ∂ f') h_(1) \
  frac(∂ ℓ_(i), ∂ f_(1)) & = upright(a)' \[ f_(1) \] thin ϕ_(1) frac(∂ ℓ_(i), ∂ f') \
  frac(∂ ℓ_(i), ∂ θ_(1 0)) & = frac(∂ ℓ_(i), ∂ f_(1)) \
  frac(∂ ℓ_(i), ∂ θ_(1 1)) & = frac(∂ ℓ_(i), ∂ f_(1)) x \
  upright(a)' \[ z \] & = upright(a) \[ z \] thin \( 1 − upright(a) \[ z \] \)
$]

=== chain, binary_cross_entropy, matrix
#block(breakable: false, width: 100%)[$
  ℓ_(i) & = class("normal", −) \( y_(i) thin class("normal", upright("log"))\[ y \] + \( 1 − y_(i) \) thin class("normal", upright("log"))\[ 1 − y \] \) \
  frac(∂ ℓ_(i), ∂ f') & = frac(∂ ℓ_(i), ∂ y) frac(∂ y, ∂ f') = frac(y − y_(i), y \( 1 − y \)) thin y \( 1 − y \) = y − y_(i) \
  frac(∂ ℓ_(i), ∂ ϕ_(1)) & = frac(∂ ℓ_(i), ∂ f') h_(1) \
  frac(∂ ℓ_(i), ∂ f_(1)) & = upright(a)' \[ f_(1) \] thin ϕ_(1) frac(∂ ℓ_(i), ∂ f') \
  frac(∂ ℓ_(i), ∂ θ_(1 0)) & = frac(∂ ℓ_(i), ∂ f_(1)) \
  frac(∂ ℓ_(i), ∂ θ_(1 1)) & = frac(∂ ℓ_(i), ∂ f_(1)) x \
  upright(a)' \[ z \] & = upright(a) \[ z \] thin \( 1 − upright(a) \[ z \] \)
$]

=== chain, binary_cross_entropy, compact
$
  ℓ_(i) & = class("normal", −) \( y_(i) thin class("normal", upright("log"))\[ y \] + \( 1 − y_(i) \) thin class("normal", upright("log"))\[ 1 − y \] \) \
  frac(∂ ℓ_(i), ∂ f') & = frac(∂ ℓ_(i), ∂ y) frac(∂ y, ∂ f') = frac(y − y_(i), y \( 1 − y \)) thin y \( 1 − y \) = y − y_(i) \
  frac(∂ ℓ_(i), ∂ f') & = y − y_(i) \
  frac(∂ ℓ_(i), ∂ ϕ_(1)) & = frac(∂ ℓ_(i), ∂ f') bold(upright(h)) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))) & = upright(a)' \[ bold(upright(f)) \] thin ϕ_(1) frac(∂ ℓ_(i), ∂ f') \
  frac(∂ ℓ_(i), ∂ bold(θ)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))) \
  frac(∂ ℓ_(i), ∂ bold(θ)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))) x \
  upright(a)' \[ z \] & = upright(a) \[ z \] thin \( 1 − upright(a) \[ z \] \)
$

=== chain, binary_cross_entropy, general
$
  ℓ_(i) & = class("normal", −) sum_(j = 1)^(D_(K + 1)) \( y_(i j) thin class("normal", upright("log"))\[ y_(j) \] + \( 1 − y_(i j) \) thin class("normal", upright("log"))\[ 1 − y_(j) \] \) \
  frac(∂ ℓ_(i), ∂ f_(j)^(\( K \))) & = frac(∂ ℓ_(i), ∂ y_(j)) frac(∂ y_(j), ∂ f_(j)^(\( K \))) = frac(y_(j) − y_(i j), y_(j) \( 1 − y_(j) \)) thin y_(j) \( 1 − y_(j) \) = y_(j) − y_(i j) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) & = bold(upright(y)) − bold(upright(y))_(i) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(K)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) bold(upright(h))_(K)^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) & = bold(upright(a))' \[ bold(upright(f))_(K class("normal", −) 1) \] ⊙ lr(\( bold(Ω)_(K)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(K class("normal", −) 1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(K class("normal", −) 1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) bold(upright(h))_(K class("normal", −) 1)^(top) \
  & thick thick ⋮ \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) & = bold(upright(a))' \[ bold(upright(f))_(0) \] ⊙ lr(\( bold(Ω)_(1)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(1)) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) bold(upright(x))^(top) \
  upright(a)' \[ z \] & = upright(a) \[ z \] thin \( 1 − upright(a) \[ z \] \)
$

=== chain, binary_cross_entropy, one weight
#block(breakable: false, width: 100%)[$
  frac(∂ ℓ_(i), ∂ θ_(1 1)) & = frac(∂ ℓ_(i), ∂ f') frac(∂ f', ∂ h_(1)) frac(∂ h_(1), ∂ f_(1)) frac(∂ f_(1), ∂ θ_(1 1)) = \( y − y_(i) \) ϕ_(1) thin upright(a)' \[ f_(1) \] thin x
$]

#block(breakable: false, width: 100%)[$
  upright(a)' \[ z \] & = upright(a) \[ z \] thin \( 1 − upright(a) \[ z \] \)
$]

=== mlp, squared, scalar
$
  ℓ_(i) & = lr(\( y' − y_(i) \))^(2) \
  frac(∂ ℓ_(i), ∂ f'') & = 2 \( y' − y_(i) \) \
  frac(∂ ℓ_(i), ∂ ϕ'_(0)) & = frac(∂ ℓ_(i), ∂ f'') \
  frac(∂ ℓ_(i), ∂ ϕ'_(1)) & = frac(∂ ℓ_(i), ∂ f'') h'_(1) \
  frac(∂ ℓ_(i), ∂ ϕ'_(2)) & = frac(∂ ℓ_(i), ∂ f'') h'_(2) \
  frac(∂ ℓ_(i), ∂ ϕ'_(3)) & = frac(∂ ℓ_(i), ∂ f'') h'_(3) \
  frac(∂ ℓ_(i), ∂ f'_(1)) & = bb(I) \[ f'_(1) > 0 \] thin ϕ'_(1) frac(∂ ℓ_(i), ∂ f'') \
  frac(∂ ℓ_(i), ∂ f'_(2)) & = bb(I) \[ f'_(2) > 0 \] thin ϕ'_(2) frac(∂ ℓ_(i), ∂ f'') \
  frac(∂ ℓ_(i), ∂ f'_(3)) & = bb(I) \[ f'_(3) > 0 \] thin ϕ'_(3) frac(∂ ℓ_(i), ∂ f'') \
  frac(∂ ℓ_(i), ∂ ψ_(1 0)) & = frac(∂ ℓ_(i), ∂ f'_(1)) \
  frac(∂ ℓ_(i), ∂ ψ_(2 0)) & = frac(∂ ℓ_(i), ∂ f'_(2)) \
  frac(∂ ℓ_(i), ∂ ψ_(3 0)) & = frac(∂ ℓ_(i), ∂ f'_(3)) \
  frac(∂ ℓ_(i), ∂ ψ_(1 1)) & = frac(∂ ℓ_(i), ∂ f'_(1)) h_(1) \
  frac(∂ ℓ_(i), ∂ ψ_(1 2)) & = frac(∂ ℓ_(i), ∂ f'_(1)) h_(2) \
  frac(∂ ℓ_(i), ∂ ψ_(1 3)) & = frac(∂ ℓ_(i), ∂ f'_(1)) h_(3) \
  frac(∂ ℓ_(i), ∂ ψ_(2 1)) & = frac(∂ ℓ_(i), ∂ f'_(2)) h_(1) \
  frac(∂ ℓ_(i), ∂ ψ_(2 2)) & = frac(∂ ℓ_(i), ∂ f'_(2)) h_(2) \
  frac(∂ ℓ_(i), ∂ ψ_(2 3)) & = frac(∂ ℓ_(i), ∂ f'_(2)) h_(3) \
  frac(∂ ℓ_(i), ∂ ψ_(3 1)) & = frac(∂ ℓ_(i), ∂ f'_(3)) h_(1) \
  frac(∂ ℓ_(i), ∂ ψ_(3 2)) & = frac(∂ ℓ_(i), ∂ f'_(3)) h_(2) \
  frac(∂ ℓ_(i), ∂ ψ_(3 3)) & = frac(∂ ℓ_(i), ∂ f'_(3)) h_(3) \
  frac(∂ ℓ_(i), ∂ f_(1)) & = bb(I) \[ f_(1) > 0 \] thin lr(\( ψ_(1 1) frac(∂ ℓ_(i), ∂ f'_(1)) + ψ_(2 1) frac(∂ ℓ_(i), ∂ f'_(2)) + ψ_(3 1) frac(∂ ℓ_(i), ∂ f'_(3)) \)) \
  frac(∂ ℓ_(i), ∂ f_(2)) & = bb(I) \[ f_(2) > 0 \] thin lr(\( ψ_(1 2) frac(∂ ℓ_(i), ∂ f'_(1)) + ψ_(2 2) frac(∂ ℓ_(i), ∂ f'_(2)) + ψ_(3 2) frac(∂ ℓ_(i), ∂ f'_(3)) \)) \
  frac(∂ ℓ_(i), ∂ f_(3)) & = bb(I) \[ f_(3) > 0 \] thin lr(\( ψ_(1 3) frac(∂ ℓ_(i), ∂ f'_(1)) + ψ_(2 3) frac(∂ ℓ_(i), ∂ f'_(2)) + ψ_(3 3) frac(∂ ℓ_(i), ∂ f'_(3)) \)) \
  frac(∂ ℓ_(i), ∂ θ_(1 0)) & = frac(∂ ℓ_(i), ∂ f_(1)) \
  frac(∂ ℓ_(i), ∂ θ_(2 0)) & = frac(∂ ℓ_(i), ∂ f_(2)) \
  frac(∂ ℓ_(i), ∂ θ_(3 0)) & = frac(∂ ℓ_(i), ∂ f_(3)) \
  frac(∂ ℓ_(i), ∂ θ_(1 1)) & = frac(∂ ℓ_(i), ∂ f_(1)) x \
  frac(∂ ℓ_(i), ∂ θ_(2 1)) & = frac(∂ ℓ_(i), ∂ f_(2)) x \
  frac(∂ ℓ_(i), ∂ θ_(3 1)) & = frac(∂ ℓ_(i), ∂ f_(3)) x \
  bb(I) \[ z > 0 \] & = cases(gap: #0.45em, 0 & quad #text("if ");z ≤ 0, 1 & quad #text("if ");z > 0)
$

=== mlp, squared, index
$
  ℓ_(i) & = lr(\( y' − y_(i) \))^(2) \
  frac(∂ ℓ_(i), ∂ f'') & = 2 \( y' − y_(i) \) \
  frac(∂ ℓ_(i), ∂ ϕ'_(0)) & = frac(∂ ℓ_(i), ∂ f'') \
  frac(∂ ℓ_(i), ∂ ϕ'_(j)) & = frac(∂ ℓ_(i), ∂ f'') h'_(j) \
  frac(∂ ℓ_(i), ∂ f'_(j)) & = bb(I) \[ f'_(j) > 0 \] thin ϕ'_(j) frac(∂ ℓ_(i), ∂ f'') \
  frac(∂ ℓ_(i), ∂ ψ_(j 0)) & = frac(∂ ℓ_(i), ∂ f'_(j)) \
  frac(∂ ℓ_(i), ∂ ψ_(j k)) & = frac(∂ ℓ_(i), ∂ f'_(j)) h_(k) \
  frac(∂ ℓ_(i), ∂ f_(j)) & = bb(I) \[ f_(j) > 0 \] thin sum_(k = 1)^(3) ψ_(k j) frac(∂ ℓ_(i), ∂ f'_(k)) \
  frac(∂ ℓ_(i), ∂ θ_(j 0)) & = frac(∂ ℓ_(i), ∂ f_(j)) \
  frac(∂ ℓ_(i), ∂ θ_(j 1)) & = frac(∂ ℓ_(i), ∂ f_(j)) x \
  bb(I) \[ z > 0 \] & = cases(gap: #0.45em, 0 & quad #text("if ");z ≤ 0, 1 & quad #text("if ");z > 0)
$

=== mlp, squared, matrix
$
  ℓ_(i) & = lr(\( y' − y_(i) \))^(2) \
  frac(∂ ℓ_(i), ∂ f'') & = 2 \( y' − y_(i) \) \
  frac(∂ ℓ_(i), ∂ ϕ'_(0)) & = frac(∂ ℓ_(i), ∂ f'') \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ ϕ'_(1)), frac(∂ ℓ_(i), ∂ ϕ'_(2)), frac(∂ ℓ_(i), ∂ ϕ'_(3))) & = frac(∂ ℓ_(i), ∂ f'') mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h'_(1), h'_(2), h'_(3)) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f'_(1)); frac(∂ ℓ_(i), ∂ f'_(2)); frac(∂ ℓ_(i), ∂ f'_(3))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, bb(I) \[ f'_(1) > 0 \]; bb(I) \[ f'_(2) > 0 \]; bb(I) \[ f'_(3) > 0 \]) ⊙ lr(\( mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, ϕ'_(1); ϕ'_(2); ϕ'_(3)) frac(∂ ℓ_(i), ∂ f'') \)) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ ψ_(1 0)); frac(∂ ℓ_(i), ∂ ψ_(2 0)); frac(∂ ℓ_(i), ∂ ψ_(3 0))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f'_(1)); frac(∂ ℓ_(i), ∂ f'_(2)); frac(∂ ℓ_(i), ∂ f'_(3))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ ψ_(1 1)), frac(∂ ℓ_(i), ∂ ψ_(1 2)), frac(∂ ℓ_(i), ∂ ψ_(1 3)); frac(∂ ℓ_(i), ∂ ψ_(2 1)), frac(∂ ℓ_(i), ∂ ψ_(2 2)), frac(∂ ℓ_(i), ∂ ψ_(2 3)); frac(∂ ℓ_(i), ∂ ψ_(3 1)), frac(∂ ℓ_(i), ∂ ψ_(3 2)), frac(∂ ℓ_(i), ∂ ψ_(3 3))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f'_(1)); frac(∂ ℓ_(i), ∂ f'_(2)); frac(∂ ℓ_(i), ∂ f'_(3))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h_(1), h_(2), h_(3)) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)); frac(∂ ℓ_(i), ∂ f_(2)); frac(∂ ℓ_(i), ∂ f_(3))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, bb(I) \[ f_(1) > 0 \]; bb(I) \[ f_(2) > 0 \]; bb(I) \[ f_(3) > 0 \]) \
  & quad class("normal", zws) ⊙ lr(\( mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, ψ_(1 1), ψ_(2 1), ψ_(3 1); ψ_(1 2), ψ_(2 2), ψ_(3 2); ψ_(1 3), ψ_(2 3), ψ_(3 3)) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f'_(1)); frac(∂ ℓ_(i), ∂ f'_(2)); frac(∂ ℓ_(i), ∂ f'_(3))) \)) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ θ_(1 0)); frac(∂ ℓ_(i), ∂ θ_(2 0)); frac(∂ ℓ_(i), ∂ θ_(3 0))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)); frac(∂ ℓ_(i), ∂ f_(2)); frac(∂ ℓ_(i), ∂ f_(3))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ θ_(1 1)); frac(∂ ℓ_(i), ∂ θ_(2 1)); frac(∂ ℓ_(i), ∂ θ_(3 1))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)); frac(∂ ℓ_(i), ∂ f_(2)); frac(∂ ℓ_(i), ∂ f_(3))) x \
  bb(I) \[ z > 0 \] & = cases(gap: #0.45em, 0 & quad #text("if ");z ≤ 0, 1 & quad #text("if ");z > 0)
$

=== mlp, squared, compact
$
  ℓ_(i) & = lr(\( y' − y_(i) \))^(2) \
  frac(∂ ℓ_(i), ∂ f'') & = 2 \( y' − y_(i) \) \
  frac(∂ ℓ_(i), ∂ ϕ'_(0)) & = frac(∂ ℓ_(i), ∂ f'') \
  frac(∂ ℓ_(i), ∂ bold(ϕ)') & = frac(∂ ℓ_(i), ∂ f'') class("normal", bold(upright(h))' zws)^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))') & = bb(I) \[ bold(upright(f))' > 0 \] ⊙ lr(\( class("normal", bold(ϕ)' zws)^(top) frac(∂ ℓ_(i), ∂ f'') \)) \
  frac(∂ ℓ_(i), ∂ bold(ψ)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))') \
  frac(∂ ℓ_(i), ∂ bold(Ψ)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))') bold(upright(h))^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))) & = bb(I) \[ bold(upright(f)) > 0 \] ⊙ lr(\( bold(Ψ)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))') \)) \
  frac(∂ ℓ_(i), ∂ bold(θ)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))) \
  frac(∂ ℓ_(i), ∂ bold(θ)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))) x \
  bb(I) \[ z > 0 \] & = cases(gap: #0.45em, 0 & quad #text("if ");z ≤ 0, 1 & quad #text("if ");z > 0)
$

=== mlp, squared, general
$
  ℓ_(i) & = sum_(j = 1)^(D_(K + 1)) lr(\( y_(j) − y_(i j) \))^(2) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) & = 2 \( bold(upright(y)) − bold(upright(y))_(i) \) \
  frac(∂ ℓ_(i), ∂ bold(β)_(K)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(K)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) bold(upright(h))_(K)^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) & = bb(I) \[ bold(upright(f))_(K class("normal", −) 1) > 0 \] ⊙ lr(\( bold(Ω)_(K)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(K class("normal", −) 1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(K class("normal", −) 1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) bold(upright(h))_(K class("normal", −) 1)^(top) \
  & thick thick ⋮ \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) & = bb(I) \[ bold(upright(f))_(0) > 0 \] ⊙ lr(\( bold(Ω)_(1)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(1)) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) bold(upright(x))^(top) \
  bb(I) \[ z > 0 \] & = cases(gap: #0.45em, 0 & quad #text("if ");z ≤ 0, 1 & quad #text("if ");z > 0)
$

=== mlp, squared, one weight
#block(breakable: false, width: 100%)[$
  frac(∂ ℓ_(i), ∂ θ_(1 1)) & = frac(∂ ℓ_(i), ∂ y') frac(∂ y', ∂ h'_(1)) frac(∂ h'_(1), ∂ f'_(1)) frac(∂ f'_(1), ∂ h_(1)) frac(∂ h_(1), ∂ f_(1)) frac(∂ f_(1), ∂ θ_(1 1)) + frac(∂ ℓ_(i), ∂ y') frac(∂ y', ∂ h'_(2)) frac(∂ h'_(2), ∂ f'_(2)) frac(∂ f'_(2), ∂ h_(1)) frac(∂ h_(1), ∂ f_(1)) frac(∂ f_(1), ∂ θ_(1 1)) \
  & quad class("normal", zws) + frac(∂ ℓ_(i), ∂ y') frac(∂ y', ∂ h'_(3)) frac(∂ h'_(3), ∂ f'_(3)) frac(∂ f'_(3), ∂ h_(1)) frac(∂ h_(1), ∂ f_(1)) frac(∂ f_(1), ∂ θ_(1 1)) \
  & = 2 \( y' − y_(i) \) ϕ'_(1) thin bb(I) \[ f'_(1) > 0 \] thin ψ_(1 1) thin bb(I) \[ f_(1) > 0 \] thin x \
  & quad class("normal", zws) + 2 \( y' − y_(i) \) ϕ'_(2) thin bb(I) \[ f'_(2) > 0 \] thin ψ_(2 1) thin bb(I) \[ f_(1) > 0 \] thin x \
  & quad class("normal", zws) + 2 \( y' − y_(i) \) ϕ'_(3) thin bb(I) \[ f'_(3) > 0 \] thin ψ_(3 1) thin bb(I) \[ f_(1) > 0 \] thin x
$]

#block(breakable: false, width: 100%)[$
  bb(I) \[ z > 0 \] & = cases(gap: #0.45em, 0 & quad #text("if ");z ≤ 0, 1 & quad #text("if ");z > 0)
$]

=== classifier, cross_entropy, scalar
$
  ℓ_(i) & = class("normal", −) \( y_(i 1) thin class("normal", upright("log"))\[ y_(1) \] + y_(i 2) thin class("normal", upright("log"))\[ y_(2) \] + y_(i 3) thin class("normal", upright("log"))\[ y_(3) \] \) \
  frac(∂ ℓ_(i), ∂ f'_(j)) & = sum_(k = 1)^(3) frac(∂ ℓ_(i), ∂ y_(k)) frac(∂ y_(k), ∂ f'_(j)) \
  & = sum_(k = 1)^(3) lr(\( class("normal", −) frac(y_(i k), y_(k)) y_(k) \( bb(I) \[ j = k \] − y_(j) \) \)) \
  & = y_(j) thin sum_(k = 1)^(3) y_(i k) − y_(i j) \
  & = y_(j) − y_(i j) \
  frac(∂ ℓ_(i), ∂ f'_(1)) & = y_(1) − y_(i 1) \
  frac(∂ ℓ_(i), ∂ f'_(2)) & = y_(2) − y_(i 2) \
  frac(∂ ℓ_(i), ∂ f'_(3)) & = y_(3) − y_(i 3) \
  frac(∂ ℓ_(i), ∂ ϕ_(1 0)) & = frac(∂ ℓ_(i), ∂ f'_(1)) \
  frac(∂ ℓ_(i), ∂ ϕ_(2 0)) & = frac(∂ ℓ_(i), ∂ f'_(2)) \
  frac(∂ ℓ_(i), ∂ ϕ_(3 0)) & = frac(∂ ℓ_(i), ∂ f'_(3)) \
  frac(∂ ℓ_(i), ∂ ϕ_(1 1)) & = frac(∂ ℓ_(i), ∂ f'_(1)) h_(1) \
  frac(∂ ℓ_(i), ∂ ϕ_(1 2)) & = frac(∂ ℓ_(i), ∂ f'_(1)) h_(2) \
  frac(∂ ℓ_(i), ∂ ϕ_(2 1)) & = frac(∂ ℓ_(i), ∂ f'_(2)) h_(1) \
  frac(∂ ℓ_(i), ∂ ϕ_(2 2)) & = frac(∂ ℓ_(i), ∂ f'_(2)) h_(2) \
  frac(∂ ℓ_(i), ∂ ϕ_(3 1)) & = frac(∂ ℓ_(i), ∂ f'_(3)) h_(1) \
  frac(∂ ℓ_(i), ∂ ϕ_(3 2)) & = frac(∂ ℓ_(i), ∂ f'_(3)) h_(2) \
  frac(∂ ℓ_(i), ∂ f_(1)) & = upright(a)' \[ f_(1) \] thin lr(\( ϕ_(1 1) frac(∂ ℓ_(i), ∂ f'_(1)) + ϕ_(2 1) frac(∂ ℓ_(i), ∂ f'_(2)) + ϕ_(3 1) frac(∂ ℓ_(i), ∂ f'_(3)) \)) \
  frac(∂ ℓ_(i), ∂ f_(2)) & = upright(a)' \[ f_(2) \] thin lr(\( ϕ_(1 2) frac(∂ ℓ_(i), ∂ f'_(1)) + ϕ_(2 2) frac(∂ ℓ_(i), ∂ f'_(2)) + ϕ_(3 2) frac(∂ ℓ_(i), ∂ f'_(3)) \)) \
  frac(∂ ℓ_(i), ∂ θ_(1 0)) & = frac(∂ ℓ_(i), ∂ f_(1)) \
  frac(∂ ℓ_(i), ∂ θ_(2 0)) & = frac(∂ ℓ_(i), ∂ f_(2)) \
  frac(∂ ℓ_(i), ∂ θ_(1 1)) & = frac(∂ ℓ_(i), ∂ f_(1)) x_(1) \
  frac(∂ ℓ_(i), ∂ θ_(1 2)) & = frac(∂ ℓ_(i), ∂ f_(1)) x_(2) \
  frac(∂ ℓ_(i), ∂ θ_(2 1)) & = frac(∂ ℓ_(i), ∂ f_(2)) x_(1) \
  frac(∂ ℓ_(i), ∂ θ_(2 2)) & = frac(∂ ℓ_(i), ∂ f_(2)) x_(2) \
  upright(a)' \[ z \] & = 1 − upright(a)^(2) \[ z \]
$

=== classifier, cross_entropy, index
$
  ℓ_(i) & = class("normal", −) sum_(j = 1)^(3) y_(i j) thin class("normal", upright("log"))\[ y_(j) \] \
  frac(∂ ℓ_(i), ∂ f'_(j)) & = sum_(k = 1)^(3) frac(∂ ℓ_(i), ∂ y_(k)) frac(∂ y_(k), ∂ f'_(j)) \
  & = sum_(k = 1)^(3) lr(\( class("normal", −) frac(y_(i k), y_(k)) y_(k) \( bb(I) \[ j = k \] − y_(j) \) \)) \
  & = y_(j) thin sum_(k = 1)^(3) y_(i k) − y_(i j) \
  & = y_(j) − y_(i j) \
  frac(∂ ℓ_(i), ∂ ϕ_(j 0)) & = frac(∂ ℓ_(i), ∂ f'_(j)) \
  frac(∂ ℓ_(i), ∂ ϕ_(j k)) & = frac(∂ ℓ_(i), ∂ f'_(j)) h_(k) \
  frac(∂ ℓ_(i), ∂ f_(j)) & = upright(a)' \[ f_(j) \] thin sum_(k = 1)^(3) ϕ_(k j) frac(∂ ℓ_(i), ∂ f'_(k)) \
  frac(∂ ℓ_(i), ∂ θ_(j 0)) & = frac(∂ ℓ_(i), ∂ f_(j)) \
  frac(∂ ℓ_(i), ∂ θ_(j k)) & = frac(∂ ℓ_(i), ∂ f_(j)) x_(k) \
  upright(a)' \[ z \] & = 1 − upright(a)^(2) \[ z \]
$

=== classifier, cross_entropy, matrix
$
  ℓ_(i) & = class("normal", −) sum_(j = 1)^(3) y_(i j) thin class("normal", upright("log"))\[ y_(j) \] \
  frac(∂ ℓ_(i), ∂ f'_(j)) & = sum_(k = 1)^(3) frac(∂ ℓ_(i), ∂ y_(k)) frac(∂ y_(k), ∂ f'_(j)) \
  & = sum_(k = 1)^(3) lr(\( class("normal", −) frac(y_(i k), y_(k)) y_(k) \( bb(I) \[ j = k \] − y_(j) \) \)) \
  & = y_(j) thin sum_(k = 1)^(3) y_(i k) − y_(i j) \
  & = y_(j) − y_(i j) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f'_(1)); frac(∂ ℓ_(i), ∂ f'_(2)); frac(∂ ℓ_(i), ∂ f'_(3))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, y_(1); y_(2); y_(3)) − mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, y_(i 1); y_(i 2); y_(i 3)) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ ϕ_(1 0)); frac(∂ ℓ_(i), ∂ ϕ_(2 0)); frac(∂ ℓ_(i), ∂ ϕ_(3 0))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f'_(1)); frac(∂ ℓ_(i), ∂ f'_(2)); frac(∂ ℓ_(i), ∂ f'_(3))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ ϕ_(1 1)), frac(∂ ℓ_(i), ∂ ϕ_(1 2)); frac(∂ ℓ_(i), ∂ ϕ_(2 1)), frac(∂ ℓ_(i), ∂ ϕ_(2 2)); frac(∂ ℓ_(i), ∂ ϕ_(3 1)), frac(∂ ℓ_(i), ∂ ϕ_(3 2))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f'_(1)); frac(∂ ℓ_(i), ∂ f'_(2)); frac(∂ ℓ_(i), ∂ f'_(3))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h_(1), h_(2)) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)); frac(∂ ℓ_(i), ∂ f_(2))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, upright(a)' \[ f_(1) \]; upright(a)' \[ f_(2) \]) ⊙ lr(\( mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, ϕ_(1 1), ϕ_(2 1), ϕ_(3 1); ϕ_(1 2), ϕ_(2 2), ϕ_(3 2)) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f'_(1)); frac(∂ ℓ_(i), ∂ f'_(2)); frac(∂ ℓ_(i), ∂ f'_(3))) \)) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ θ_(1 0)); frac(∂ ℓ_(i), ∂ θ_(2 0))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)); frac(∂ ℓ_(i), ∂ f_(2))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ θ_(1 1)), frac(∂ ℓ_(i), ∂ θ_(1 2)); frac(∂ ℓ_(i), ∂ θ_(2 1)), frac(∂ ℓ_(i), ∂ θ_(2 2))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)); frac(∂ ℓ_(i), ∂ f_(2))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, x_(1), x_(2)) \
  upright(a)' \[ z \] & = 1 − upright(a)^(2) \[ z \]
$

=== classifier, cross_entropy, compact
$
  ℓ_(i) & = class("normal", −) sum_(j = 1)^(3) y_(i j) thin class("normal", upright("log"))\[ y_(j) \] \
  frac(∂ ℓ_(i), ∂ f'_(j)) & = sum_(k = 1)^(3) frac(∂ ℓ_(i), ∂ y_(k)) frac(∂ y_(k), ∂ f'_(j)) \
  & = sum_(k = 1)^(3) lr(\( class("normal", −) frac(y_(i k), y_(k)) y_(k) \( bb(I) \[ j = k \] − y_(j) \) \)) \
  & = y_(j) thin sum_(k = 1)^(3) y_(i k) − y_(i j) \
  & = y_(j) − y_(i j) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))') & = bold(upright(y)) − bold(upright(y))_(i) \
  frac(∂ ℓ_(i), ∂ bold(ϕ)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))') \
  frac(∂ ℓ_(i), ∂ bold(Φ)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))') bold(upright(h))^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))) & = bold(upright(a))' \[ bold(upright(f)) \] ⊙ lr(\( bold(Φ)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))') \)) \
  frac(∂ ℓ_(i), ∂ bold(θ)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))) \
  frac(∂ ℓ_(i), ∂ bold(Θ)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))) bold(upright(x))^(top) \
  upright(a)' \[ z \] & = 1 − upright(a)^(2) \[ z \]
$

=== classifier, cross_entropy, general
$
  ℓ_(i) & = class("normal", −) sum_(j = 1)^(D_(K + 1)) y_(i j) thin class("normal", upright("log"))\[ y_(j) \] \
  frac(∂ ℓ_(i), ∂ f_(j)^(\( K \))) & = sum_(k = 1)^(D_(K + 1)) frac(∂ ℓ_(i), ∂ y_(k)) frac(∂ y_(k), ∂ f_(j)^(\( K \))) \
  & = sum_(k = 1)^(D_(K + 1)) lr(\( class("normal", −) frac(y_(i k), y_(k)) y_(k) \( bb(I) \[ j = k \] − y_(j) \) \)) \
  & = y_(j) thin sum_(k = 1)^(D_(K + 1)) y_(i k) − y_(i j) \
  & = y_(j) − y_(i j) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) & = bold(upright(y)) − bold(upright(y))_(i) \
  frac(∂ ℓ_(i), ∂ bold(β)_(K)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(K)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) bold(upright(h))_(K)^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) & = bold(upright(a))' \[ bold(upright(f))_(K class("normal", −) 1) \] ⊙ lr(\( bold(Ω)_(K)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(K class("normal", −) 1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(K class("normal", −) 1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) bold(upright(h))_(K class("normal", −) 1)^(top) \
  & thick thick ⋮ \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) & = bold(upright(a))' \[ bold(upright(f))_(0) \] ⊙ lr(\( bold(Ω)_(1)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(1)) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) bold(upright(x))^(top) \
  upright(a)' \[ z \] & = 1 − upright(a)^(2) \[ z \]
$

=== classifier, cross_entropy, one weight
#block(breakable: false, width: 100%)[$
  frac(∂ ℓ_(i), ∂ θ_(1 1)) & = frac(∂ ℓ_(i), ∂ f'_(1)) frac(∂ f'_(1), ∂ h_(1)) frac(∂ h_(1), ∂ f_(1)) frac(∂ f_(1), ∂ θ_(1 1)) + frac(∂ ℓ_(i), ∂ f'_(2)) frac(∂ f'_(2), ∂ h_(1)) frac(∂ h_(1), ∂ f_(1)) frac(∂ f_(1), ∂ θ_(1 1)) + frac(∂ ℓ_(i), ∂ f'_(3)) frac(∂ f'_(3), ∂ h_(1)) frac(∂ h_(1), ∂ f_(1)) frac(∂ f_(1), ∂ θ_(1 1)) \
  & = \( y_(1) − y_(i 1) \) ϕ_(1 1) thin upright(a)' \[ f_(1) \] thin x_(1) + \( y_(2) − y_(i 2) \) ϕ_(2 1) thin upright(a)' \[ f_(1) \] thin x_(1) \
  & quad class("normal", zws) + \( y_(3) − y_(i 3) \) ϕ_(3 1) thin upright(a)' \[ f_(1) \] thin x_(1)
$]

#block(breakable: false, width: 100%)[$
  upright(a)' \[ z \] & = 1 − upright(a)^(2) \[ z \]
$]

=== classifier, half_squared, scalar
$
  ℓ_(i) & = inline(frac(1, 2)) \( lr(\( y_(1) − y_(i 1) \))^(2) + lr(\( y_(2) − y_(i 2) \))^(2) + lr(\( y_(3) − y_(i 3) \))^(2) \) \
  frac(∂ ℓ_(i), ∂ y_(1)) & = y_(1) − y_(i 1) \
  frac(∂ ℓ_(i), ∂ y_(2)) & = y_(2) − y_(i 2) \
  frac(∂ ℓ_(i), ∂ y_(3)) & = y_(3) − y_(i 3) \
  frac(∂ ℓ_(i), ∂ f'_(1)) & = y_(1) lr(\( frac(∂ ℓ_(i), ∂ y_(1)) − lr(\( y_(1) frac(∂ ℓ_(i), ∂ y_(1)) + y_(2) frac(∂ ℓ_(i), ∂ y_(2)) + y_(3) frac(∂ ℓ_(i), ∂ y_(3)) \)) \)) \
  frac(∂ ℓ_(i), ∂ f'_(2)) & = y_(2) lr(\( frac(∂ ℓ_(i), ∂ y_(2)) − lr(\( y_(1) frac(∂ ℓ_(i), ∂ y_(1)) + y_(2) frac(∂ ℓ_(i), ∂ y_(2)) + y_(3) frac(∂ ℓ_(i), ∂ y_(3)) \)) \)) \
  frac(∂ ℓ_(i), ∂ f'_(3)) & = y_(3) lr(\( frac(∂ ℓ_(i), ∂ y_(3)) − lr(\( y_(1) frac(∂ ℓ_(i), ∂ y_(1)) + y_(2) frac(∂ ℓ_(i), ∂ y_(2)) + y_(3) frac(∂ ℓ_(i), ∂ y_(3)) \)) \)) \
  frac(∂ ℓ_(i), ∂ ϕ_(1 0)) & = frac(∂ ℓ_(i), ∂ f'_(1)) \
  frac(∂ ℓ_(i), ∂ ϕ_(2 0)) & = frac(∂ ℓ_(i), ∂ f'_(2)) \
  frac(∂ ℓ_(i), ∂ ϕ_(3 0)) & = frac(∂ ℓ_(i), ∂ f'_(3)) \
  frac(∂ ℓ_(i), ∂ ϕ_(1 1)) & = frac(∂ ℓ_(i), ∂ f'_(1)) h_(1) \
  frac(∂ ℓ_(i), ∂ ϕ_(1 2)) & = frac(∂ ℓ_(i), ∂ f'_(1)) h_(2) \
  frac(∂ ℓ_(i), ∂ ϕ_(2 1)) & = frac(∂ ℓ_(i), ∂ f'_(2)) h_(1) \
  frac(∂ ℓ_(i), ∂ ϕ_(2 2)) & = frac(∂ ℓ_(i), ∂ f'_(2)) h_(2) \
  frac(∂ ℓ_(i), ∂ ϕ_(3 1)) & = frac(∂ ℓ_(i), ∂ f'_(3)) h_(1) \
  frac(∂ ℓ_(i), ∂ ϕ_(3 2)) & = frac(∂ ℓ_(i), ∂ f'_(3)) h_(2) \
  frac(∂ ℓ_(i), ∂ f_(1)) & = upright(a)' \[ f_(1) \] thin lr(\( ϕ_(1 1) frac(∂ ℓ_(i), ∂ f'_(1)) + ϕ_(2 1) frac(∂ ℓ_(i), ∂ f'_(2)) + ϕ_(3 1) frac(∂ ℓ_(i), ∂ f'_(3)) \)) \
  frac(∂ ℓ_(i), ∂ f_(2)) & = upright(a)' \[ f_(2) \] thin lr(\( ϕ_(1 2) frac(∂ ℓ_(i), ∂ f'_(1)) + ϕ_(2 2) frac(∂ ℓ_(i), ∂ f'_(2)) + ϕ_(3 2) frac(∂ ℓ_(i), ∂ f'_(3)) \)) \
  frac(∂ ℓ_(i), ∂ θ_(1 0)) & = frac(∂ ℓ_(i), ∂ f_(1)) \
  frac(∂ ℓ_(i), ∂ θ_(2 0)) & = frac(∂ ℓ_(i), ∂ f_(2)) \
  frac(∂ ℓ_(i), ∂ θ_(1 1)) & = frac(∂ ℓ_(i), ∂ f_(1)) x_(1) \
  frac(∂ ℓ_(i), ∂ θ_(1 2)) & = frac(∂ ℓ_(i), ∂ f_(1)) x_(2) \
  frac(∂ ℓ_(i), ∂ θ_(2 1)) & = frac(∂ ℓ_(i), ∂ f_(2)) x_(1) \
  frac(∂ ℓ_(i), ∂ θ_(2 2)) & = frac(∂ ℓ_(i), ∂ f_(2)) x_(2) \
  upright(a)' \[ z \] & = 1 − upright(a)^(2) \[ z \]
$

=== classifier, half_squared, index
$
  ℓ_(i) & = inline(frac(1, 2)) thin sum_(j = 1)^(3) lr(\( y_(j) − y_(i j) \))^(2) \
  frac(∂ ℓ_(i), ∂ y_(j)) & = y_(j) − y_(i j) \
  frac(∂ ℓ_(i), ∂ f'_(j)) & = y_(j) lr(\( frac(∂ ℓ_(i), ∂ y_(j)) − sum_(k = 1)^(3) y_(k) frac(∂ ℓ_(i), ∂ y_(k)) \)) \
  frac(∂ ℓ_(i), ∂ ϕ_(j 0)) & = frac(∂ ℓ_(i), ∂ f'_(j)) \
  frac(∂ ℓ_(i), ∂ ϕ_(j k)) & = frac(∂ ℓ_(i), ∂ f'_(j)) h_(k) \
  frac(∂ ℓ_(i), ∂ f_(j)) & = upright(a)' \[ f_(j) \] thin sum_(k = 1)^(3) ϕ_(k j) frac(∂ ℓ_(i), ∂ f'_(k)) \
  frac(∂ ℓ_(i), ∂ θ_(j 0)) & = frac(∂ ℓ_(i), ∂ f_(j)) \
  frac(∂ ℓ_(i), ∂ θ_(j k)) & = frac(∂ ℓ_(i), ∂ f_(j)) x_(k) \
  upright(a)' \[ z \] & = 1 − upright(a)^(2) \[ z \]
$

=== classifier, half_squared, matrix
$
  ℓ_(i) & = inline(frac(1, 2)) thin sum_(j = 1)^(3) lr(\( y_(j) − y_(i j) \))^(2) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ y_(1)); frac(∂ ℓ_(i), ∂ y_(2)); frac(∂ ℓ_(i), ∂ y_(3))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, y_(1); y_(2); y_(3)) − mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, y_(i 1); y_(i 2); y_(i 3)) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f'_(1)); frac(∂ ℓ_(i), ∂ f'_(2)); frac(∂ ℓ_(i), ∂ f'_(3))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, y_(1); y_(2); y_(3)) ⊙ mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ y_(1)); frac(∂ ℓ_(i), ∂ y_(2)); frac(∂ ℓ_(i), ∂ y_(3))) − lr(\( mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, y_(1); y_(2); y_(3)) dot.op mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ y_(1)); frac(∂ ℓ_(i), ∂ y_(2)); frac(∂ ℓ_(i), ∂ y_(3))) \)) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, y_(1); y_(2); y_(3)) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ ϕ_(1 0)); frac(∂ ℓ_(i), ∂ ϕ_(2 0)); frac(∂ ℓ_(i), ∂ ϕ_(3 0))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f'_(1)); frac(∂ ℓ_(i), ∂ f'_(2)); frac(∂ ℓ_(i), ∂ f'_(3))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ ϕ_(1 1)), frac(∂ ℓ_(i), ∂ ϕ_(1 2)); frac(∂ ℓ_(i), ∂ ϕ_(2 1)), frac(∂ ℓ_(i), ∂ ϕ_(2 2)); frac(∂ ℓ_(i), ∂ ϕ_(3 1)), frac(∂ ℓ_(i), ∂ ϕ_(3 2))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f'_(1)); frac(∂ ℓ_(i), ∂ f'_(2)); frac(∂ ℓ_(i), ∂ f'_(3))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h_(1), h_(2)) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)); frac(∂ ℓ_(i), ∂ f_(2))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, upright(a)' \[ f_(1) \]; upright(a)' \[ f_(2) \]) ⊙ lr(\( mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, ϕ_(1 1), ϕ_(2 1), ϕ_(3 1); ϕ_(1 2), ϕ_(2 2), ϕ_(3 2)) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f'_(1)); frac(∂ ℓ_(i), ∂ f'_(2)); frac(∂ ℓ_(i), ∂ f'_(3))) \)) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ θ_(1 0)); frac(∂ ℓ_(i), ∂ θ_(2 0))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)); frac(∂ ℓ_(i), ∂ f_(2))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ θ_(1 1)), frac(∂ ℓ_(i), ∂ θ_(1 2)); frac(∂ ℓ_(i), ∂ θ_(2 1)), frac(∂ ℓ_(i), ∂ θ_(2 2))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)); frac(∂ ℓ_(i), ∂ f_(2))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, x_(1), x_(2)) \
  upright(a)' \[ z \] & = 1 − upright(a)^(2) \[ z \]
$

=== classifier, half_squared, compact
$
  ℓ_(i) & = inline(frac(1, 2)) thin sum_(j = 1)^(3) lr(\( y_(j) − y_(i j) \))^(2) \
  frac(∂ ℓ_(i), ∂ bold(upright(y))) & = bold(upright(y)) − bold(upright(y))_(i) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))') & = bold(upright(y)) ⊙ frac(∂ ℓ_(i), ∂ bold(upright(y))) − lr(\( bold(upright(y)) dot.op frac(∂ ℓ_(i), ∂ bold(upright(y))) \)) bold(upright(y)) \
  frac(∂ ℓ_(i), ∂ bold(ϕ)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))') \
  frac(∂ ℓ_(i), ∂ bold(Φ)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))') bold(upright(h))^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))) & = bold(upright(a))' \[ bold(upright(f)) \] ⊙ lr(\( bold(Φ)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))') \)) \
  frac(∂ ℓ_(i), ∂ bold(θ)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))) \
  frac(∂ ℓ_(i), ∂ bold(Θ)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))) bold(upright(x))^(top) \
  upright(a)' \[ z \] & = 1 − upright(a)^(2) \[ z \]
$

=== classifier, half_squared, general
$
  ℓ_(i) & = inline(frac(1, 2)) thin sum_(j = 1)^(D_(K + 1)) lr(\( y_(j) − y_(i j) \))^(2) \
  frac(∂ ℓ_(i), ∂ bold(upright(y))) & = bold(upright(y)) − bold(upright(y))_(i) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) & = bold(upright(y)) ⊙ frac(∂ ℓ_(i), ∂ bold(upright(y))) − lr(\( bold(upright(y)) dot.op frac(∂ ℓ_(i), ∂ bold(upright(y))) \)) bold(upright(y)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(K)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(K)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) bold(upright(h))_(K)^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) & = bold(upright(a))' \[ bold(upright(f))_(K class("normal", −) 1) \] ⊙ lr(\( bold(Ω)_(K)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(K class("normal", −) 1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(K class("normal", −) 1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) bold(upright(h))_(K class("normal", −) 1)^(top) \
  & thick thick ⋮ \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) & = bold(upright(a))' \[ bold(upright(f))_(0) \] ⊙ lr(\( bold(Ω)_(1)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(1)) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) bold(upright(x))^(top) \
  upright(a)' \[ z \] & = 1 − upright(a)^(2) \[ z \]
$

=== classifier, half_squared, one weight
#block(breakable: false, width: 100%)[$
  frac(∂ ℓ_(i), ∂ θ_(1 1)) & = frac(∂ ℓ_(i), ∂ f'_(1)) frac(∂ f'_(1), ∂ h_(1)) frac(∂ h_(1), ∂ f_(1)) frac(∂ f_(1), ∂ θ_(1 1)) + frac(∂ ℓ_(i), ∂ f'_(2)) frac(∂ f'_(2), ∂ h_(1)) frac(∂ h_(1), ∂ f_(1)) frac(∂ f_(1), ∂ θ_(1 1)) + frac(∂ ℓ_(i), ∂ f'_(3)) frac(∂ f'_(3), ∂ h_(1)) frac(∂ h_(1), ∂ f_(1)) frac(∂ f_(1), ∂ θ_(1 1)) \
  & = frac(∂ ℓ_(i), ∂ f'_(1)) ϕ_(1 1) thin upright(a)' \[ f_(1) \] thin x_(1) + frac(∂ ℓ_(i), ∂ f'_(2)) ϕ_(2 1) thin upright(a)' \[ f_(1) \] thin x_(1) + frac(∂ ℓ_(i), ∂ f'_(3)) ϕ_(3 1) thin upright(a)' \[ f_(1) \] thin x_(1)
$]

#block(breakable: false, width: 100%)[$
  upright(a)' \[ z \] & = 1 − upright(a)^(2) \[ z \]
$]

=== deep, half_squared, index
$
  ℓ_(i) & = inline(frac(1, 2)) thin sum_(j = 1)^(2) lr(\( y_(j) − y_(i j) \))^(2) \
  frac(∂ ℓ_(i), ∂ f_(j)^(\( 3 \))) & = y_(j) − y_(i j) \
  frac(∂ ℓ_(i), ∂ β_(j)^(\( 3 \))) & = frac(∂ ℓ_(i), ∂ f_(j)^(\( 3 \))) \
  frac(∂ ℓ_(i), ∂ Ω_(j k)^(\( 3 \))) & = frac(∂ ℓ_(i), ∂ f_(j)^(\( 3 \))) h_(k)^(\( 3 \)) \
  frac(∂ ℓ_(i), ∂ f_(j)^(\( 2 \))) & = class("normal", upright("SiLU"))' \[ f_(j)^(\( 2 \)) \] thin sum_(k = 1)^(2) Ω_(k j)^(\( 3 \)) frac(∂ ℓ_(i), ∂ f_(k)^(\( 3 \))) \
  frac(∂ ℓ_(i), ∂ β_(j)^(\( 2 \))) & = frac(∂ ℓ_(i), ∂ f_(j)^(\( 2 \))) \
  frac(∂ ℓ_(i), ∂ Ω_(j k)^(\( 2 \))) & = frac(∂ ℓ_(i), ∂ f_(j)^(\( 2 \))) h_(k)^(\( 2 \)) \
  frac(∂ ℓ_(i), ∂ h_(j)^(\( 2 \))) & = sum_(k = 1)^(2) Ω_(k j)^(\( 2 \)) frac(∂ ℓ_(i), ∂ f_(k)^(\( 2 \))) \
  frac(∂ ℓ_(i), ∂ f_(j)^(\( 1 \))) & = h_(j)^(\( 2 \)) lr(\( frac(∂ ℓ_(i), ∂ h_(j)^(\( 2 \))) − sum_(k = 1)^(3) h_(k)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(k)^(\( 2 \))) \)) \
  frac(∂ ℓ_(i), ∂ β_(j)^(\( 1 \))) & = frac(∂ ℓ_(i), ∂ f_(j)^(\( 1 \))) \
  frac(∂ ℓ_(i), ∂ Ω_(j k)^(\( 1 \))) & = frac(∂ ℓ_(i), ∂ f_(j)^(\( 1 \))) h_(k)^(\( 1 \)) \
  frac(∂ ℓ_(i), ∂ f_(j)^(\( 0 \))) & = class("normal", upright("ELU"))' \[ f_(j)^(\( 0 \)) \] thin sum_(k = 1)^(3) Ω_(k j)^(\( 1 \)) frac(∂ ℓ_(i), ∂ f_(k)^(\( 1 \))) \
  frac(∂ ℓ_(i), ∂ β_(j)^(\( 0 \))) & = frac(∂ ℓ_(i), ∂ f_(j)^(\( 0 \))) \
  frac(∂ ℓ_(i), ∂ Ω_(j k)^(\( 0 \))) & = frac(∂ ℓ_(i), ∂ f_(j)^(\( 0 \))) x_(k) \
  class("normal", upright("ELU"))' \[ z \] & = cases(gap: #0.45em, e^(z) & quad #text("if ");z < 0, 1 & quad #text("if ");z ≥ 0) \
  class("normal", upright("SiLU"))' \[ z \] & = class("normal", upright("sigmoid"))\[ z \] thin \( 1 + z − class("normal", upright("sigmoid"))\[ z \] thin z \)
$

=== deep, half_squared, matrix
$
  ℓ_(i) & = inline(frac(1, 2)) thin sum_(j = 1)^(2) lr(\( y_(j) − y_(i j) \))^(2) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 3 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 3 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, y_(1); y_(2)) − mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, y_(i 1); y_(i 2)) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ β_(1)^(\( 3 \))); frac(∂ ℓ_(i), ∂ β_(2)^(\( 3 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 3 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 3 \)))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ Ω_(1 1)^(\( 3 \))), frac(∂ ℓ_(i), ∂ Ω_(1 2)^(\( 3 \))); frac(∂ ℓ_(i), ∂ Ω_(2 1)^(\( 3 \))), frac(∂ ℓ_(i), ∂ Ω_(2 2)^(\( 3 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 3 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 3 \)))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h_(1)^(\( 3 \)), h_(2)^(\( 3 \))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, class("normal", upright("SiLU"))' \[ f_(1)^(\( 2 \)) \]; class("normal", upright("SiLU"))' \[ f_(2)^(\( 2 \)) \]) \
  & quad class("normal", zws) ⊙ lr(\( mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, Ω_(1 1)^(\( 3 \)), Ω_(2 1)^(\( 3 \)); Ω_(1 2)^(\( 3 \)), Ω_(2 2)^(\( 3 \))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 3 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 3 \)))) \)) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ β_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ β_(2)^(\( 2 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \)))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ Ω_(1 1)^(\( 2 \))), frac(∂ ℓ_(i), ∂ Ω_(1 2)^(\( 2 \))), frac(∂ ℓ_(i), ∂ Ω_(1 3)^(\( 2 \))); frac(∂ ℓ_(i), ∂ Ω_(2 1)^(\( 2 \))), frac(∂ ℓ_(i), ∂ Ω_(2 2)^(\( 2 \))), frac(∂ ℓ_(i), ∂ Ω_(2 3)^(\( 2 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \)))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h_(1)^(\( 2 \)), h_(2)^(\( 2 \)), h_(3)^(\( 2 \))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))); frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, Ω_(1 1)^(\( 2 \)), Ω_(2 1)^(\( 2 \)); Ω_(1 2)^(\( 2 \)), Ω_(2 2)^(\( 2 \)); Ω_(1 3)^(\( 2 \)), Ω_(2 3)^(\( 2 \))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \)))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(3)^(\( 1 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h_(1)^(\( 2 \)); h_(2)^(\( 2 \)); h_(3)^(\( 2 \))) ⊙ mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))); frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \)))) \
  & quad class("normal", zws) − lr(\( mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h_(1)^(\( 2 \)); h_(2)^(\( 2 \)); h_(3)^(\( 2 \))) dot.op mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))); frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \)))) \)) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h_(1)^(\( 2 \)); h_(2)^(\( 2 \)); h_(3)^(\( 2 \))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ β_(1)^(\( 1 \))); frac(∂ ℓ_(i), ∂ β_(2)^(\( 1 \))); frac(∂ ℓ_(i), ∂ β_(3)^(\( 1 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(3)^(\( 1 \)))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ Ω_(1 1)^(\( 1 \))), frac(∂ ℓ_(i), ∂ Ω_(1 2)^(\( 1 \))); frac(∂ ℓ_(i), ∂ Ω_(2 1)^(\( 1 \))), frac(∂ ℓ_(i), ∂ Ω_(2 2)^(\( 1 \))); frac(∂ ℓ_(i), ∂ Ω_(3 1)^(\( 1 \))), frac(∂ ℓ_(i), ∂ Ω_(3 2)^(\( 1 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(3)^(\( 1 \)))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h_(1)^(\( 1 \)), h_(2)^(\( 1 \))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 0 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 0 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, class("normal", upright("ELU"))' \[ f_(1)^(\( 0 \)) \]; class("normal", upright("ELU"))' \[ f_(2)^(\( 0 \)) \]) \
  & quad class("normal", zws) ⊙ stretch(\(, size: #5.2em) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, Ω_(1 1)^(\( 1 \)), Ω_(2 1)^(\( 1 \)), Ω_(3 1)^(\( 1 \)); Ω_(1 2)^(\( 1 \)), Ω_(2 2)^(\( 1 \)), Ω_(3 2)^(\( 1 \))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(3)^(\( 1 \)))) stretch(\), size: #5.2em) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ β_(1)^(\( 0 \))); frac(∂ ℓ_(i), ∂ β_(2)^(\( 0 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 0 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 0 \)))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ Ω_(1 \, 1)^(\( 0 \))), ⋯, frac(∂ ℓ_(i), ∂ Ω_(1 \, 12)^(\( 0 \))); frac(∂ ℓ_(i), ∂ Ω_(2 \, 1)^(\( 0 \))), ⋯, frac(∂ ℓ_(i), ∂ Ω_(2 \, 12)^(\( 0 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 0 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 0 \)))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, x_(1), ⋯, x_(12)) \
  class("normal", upright("ELU"))' \[ z \] & = cases(gap: #0.45em, e^(z) & quad #text("if ");z < 0, 1 & quad #text("if ");z ≥ 0) \
  class("normal", upright("SiLU"))' \[ z \] & = class("normal", upright("sigmoid"))\[ z \] thin \( 1 + z − class("normal", upright("sigmoid"))\[ z \] thin z \)
$

=== deep, half_squared, compact
$
  ℓ_(i) & = inline(frac(1, 2)) thin sum_(j = 1)^(2) lr(\( y_(j) − y_(i j) \))^(2) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(3)) & = bold(upright(y)) − bold(upright(y))_(i) \
  frac(∂ ℓ_(i), ∂ bold(β)_(3)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(3)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(3)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(3)) bold(upright(h))_(3)^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(2)) & = class("normal", upright("SiLU"))' \[ bold(upright(f))_(2) \] ⊙ lr(\( bold(Ω)_(3)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(3)) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(2)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(2)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(2)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(2)) bold(upright(h))_(2)^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(h))_(2)) & = bold(Ω)_(2)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(2)) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(1)) & = bold(upright(h))_(2) ⊙ frac(∂ ℓ_(i), ∂ bold(upright(h))_(2)) − lr(\( bold(upright(h))_(2) dot.op frac(∂ ℓ_(i), ∂ bold(upright(h))_(2)) \)) bold(upright(h))_(2) \
  frac(∂ ℓ_(i), ∂ bold(β)_(1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(1)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(1)) bold(upright(h))_(1)^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) & = class("normal", upright("ELU"))' \[ bold(upright(f))_(0) \] ⊙ lr(\( bold(Ω)_(1)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(1)) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) bold(upright(x))^(top) \
  class("normal", upright("ELU"))' \[ z \] & = cases(gap: #0.45em, e^(z) & quad #text("if ");z < 0, 1 & quad #text("if ");z ≥ 0) \
  class("normal", upright("SiLU"))' \[ z \] & = class("normal", upright("sigmoid"))\[ z \] thin \( 1 + z − class("normal", upright("sigmoid"))\[ z \] thin z \)
$

=== deep, half_squared, general
$
  ℓ_(i) & = inline(frac(1, 2)) thin sum_(j = 1)^(D_(K + 1)) lr(\( y_(j) − y_(i j) \))^(2) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) & = bold(upright(y)) − bold(upright(y))_(i) \
  frac(∂ ℓ_(i), ∂ bold(β)_(K)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(K)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) bold(upright(h))_(K)^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) & = bold(upright(a))'_(K) \[ bold(upright(f))_(K class("normal", −) 1) \] ⊙ lr(\( bold(Ω)_(K)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(K)) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(K class("normal", −) 1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(K class("normal", −) 1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) bold(upright(h))_(K class("normal", −) 1)^(top) \
  & thick thick ⋮ \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) & = bold(upright(a))'_(1) \[ bold(upright(f))_(0) \] ⊙ lr(\( bold(Ω)_(1)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(1)) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) bold(upright(x))^(top)
$

=== deep, half_squared, one weight
$
  frac(∂ ℓ_(i), ∂ Ω_(1 \, 1)^(\( 0 \))) & = frac(∂ ℓ_(i), ∂ f_(1)^(\( 0 \))) x_(1) \
  frac(∂ ℓ_(i), ∂ f_(1)^(\( 0 \))) & = class("normal", upright("ELU"))' \[ f_(1)^(\( 0 \)) \] thin lr(\( Ω_(1 1)^(\( 1 \)) frac(∂ ℓ_(i), ∂ f_(1)^(\( 1 \))) + Ω_(2 1)^(\( 1 \)) frac(∂ ℓ_(i), ∂ f_(2)^(\( 1 \))) + Ω_(3 1)^(\( 1 \)) frac(∂ ℓ_(i), ∂ f_(3)^(\( 1 \))) \)) \
  frac(∂ ℓ_(i), ∂ f_(1)^(\( 1 \))) & = h_(1)^(\( 2 \)) lr(\( frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))) − lr(\( h_(1)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))) + h_(2)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))) + h_(3)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \))) \)) \)) \
  frac(∂ ℓ_(i), ∂ f_(2)^(\( 1 \))) & = h_(2)^(\( 2 \)) lr(\( frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))) − lr(\( h_(1)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))) + h_(2)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))) + h_(3)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \))) \)) \)) \
  frac(∂ ℓ_(i), ∂ f_(3)^(\( 1 \))) & = h_(3)^(\( 2 \)) lr(\( frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \))) − lr(\( h_(1)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))) + h_(2)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))) + h_(3)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \))) \)) \)) \
  frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))) & = Ω_(1 1)^(\( 2 \)) frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))) + Ω_(2 1)^(\( 2 \)) frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \))) \
  frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))) & = Ω_(1 2)^(\( 2 \)) frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))) + Ω_(2 2)^(\( 2 \)) frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \))) \
  frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \))) & = Ω_(1 3)^(\( 2 \)) frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))) + Ω_(2 3)^(\( 2 \)) frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \))) \
  frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))) & = class("normal", upright("SiLU"))' \[ f_(1)^(\( 2 \)) \] thin lr(\( Ω_(1 1)^(\( 3 \)) frac(∂ ℓ_(i), ∂ f_(1)^(\( 3 \))) + Ω_(2 1)^(\( 3 \)) frac(∂ ℓ_(i), ∂ f_(2)^(\( 3 \))) \)) \
  frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \))) & = class("normal", upright("SiLU"))' \[ f_(2)^(\( 2 \)) \] thin lr(\( Ω_(1 2)^(\( 3 \)) frac(∂ ℓ_(i), ∂ f_(1)^(\( 3 \))) + Ω_(2 2)^(\( 3 \)) frac(∂ ℓ_(i), ∂ f_(2)^(\( 3 \))) \)) \
  frac(∂ ℓ_(i), ∂ f_(1)^(\( 3 \))) & = y_(1) − y_(i 1) \
  frac(∂ ℓ_(i), ∂ f_(2)^(\( 3 \))) & = y_(2) − y_(i 2)
$

#block(breakable: false, width: 100%)[$
  class("normal", upright("ELU"))' \[ z \] & = cases(gap: #0.45em, e^(z) & quad #text("if ");z < 0, 1 & quad #text("if ");z ≥ 0) \
  class("normal", upright("SiLU"))' \[ z \] & = class("normal", upright("sigmoid"))\[ z \] thin \( 1 + z − class("normal", upright("sigmoid"))\[ z \] thin z \)
$]

=== deep, cross_entropy, index
$
  ℓ_(i) & = class("normal", −) sum_(j = 1)^(2) y_(i j) thin class("normal", upright("log"))\[ p_(j) \] \
  frac(∂ ℓ_(i), ∂ y_(j)) & = sum_(k = 1)^(2) frac(∂ ℓ_(i), ∂ p_(k)) frac(∂ p_(k), ∂ y_(j)) \
  & = sum_(k = 1)^(2) lr(\( class("normal", −) frac(y_(i k), p_(k)) p_(k) \( bb(I) \[ j = k \] − p_(j) \) \)) \
  & = p_(j) thin sum_(k = 1)^(2) y_(i k) − y_(i j) \
  & = p_(j) − y_(i j) \
  frac(∂ ℓ_(i), ∂ β_(j)^(\( 3 \))) & = frac(∂ ℓ_(i), ∂ y_(j)) \
  frac(∂ ℓ_(i), ∂ Ω_(j k)^(\( 3 \))) & = frac(∂ ℓ_(i), ∂ y_(j)) h_(k)^(\( 3 \)) \
  frac(∂ ℓ_(i), ∂ f_(j)^(\( 2 \))) & = class("normal", upright("SiLU"))' \[ f_(j)^(\( 2 \)) \] thin sum_(k = 1)^(2) Ω_(k j)^(\( 3 \)) frac(∂ ℓ_(i), ∂ y_(k)) \
  frac(∂ ℓ_(i), ∂ β_(j)^(\( 2 \))) & = frac(∂ ℓ_(i), ∂ f_(j)^(\( 2 \))) \
  frac(∂ ℓ_(i), ∂ Ω_(j k)^(\( 2 \))) & = frac(∂ ℓ_(i), ∂ f_(j)^(\( 2 \))) h_(k)^(\( 2 \)) \
  frac(∂ ℓ_(i), ∂ h_(j)^(\( 2 \))) & = sum_(k = 1)^(2) Ω_(k j)^(\( 2 \)) frac(∂ ℓ_(i), ∂ f_(k)^(\( 2 \))) \
  frac(∂ ℓ_(i), ∂ f_(j)^(\( 1 \))) & = h_(j)^(\( 2 \)) lr(\( frac(∂ ℓ_(i), ∂ h_(j)^(\( 2 \))) − sum_(k = 1)^(3) h_(k)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(k)^(\( 2 \))) \)) \
  frac(∂ ℓ_(i), ∂ β_(j)^(\( 1 \))) & = frac(∂ ℓ_(i), ∂ f_(j)^(\( 1 \))) \
  frac(∂ ℓ_(i), ∂ Ω_(j k)^(\( 1 \))) & = frac(∂ ℓ_(i), ∂ f_(j)^(\( 1 \))) h_(k)^(\( 1 \)) \
  frac(∂ ℓ_(i), ∂ f_(j)^(\( 0 \))) & = class("normal", upright("ELU"))' \[ f_(j)^(\( 0 \)) \] thin sum_(k = 1)^(3) Ω_(k j)^(\( 1 \)) frac(∂ ℓ_(i), ∂ f_(k)^(\( 1 \))) \
  frac(∂ ℓ_(i), ∂ β_(j)^(\( 0 \))) & = frac(∂ ℓ_(i), ∂ f_(j)^(\( 0 \))) \
  frac(∂ ℓ_(i), ∂ Ω_(j k)^(\( 0 \))) & = frac(∂ ℓ_(i), ∂ f_(j)^(\( 0 \))) x_(k) \
  class("normal", upright("ELU"))' \[ z \] & = cases(gap: #0.45em, e^(z) & quad #text("if ");z < 0, 1 & quad #text("if ");z ≥ 0) \
  class("normal", upright("SiLU"))' \[ z \] & = class("normal", upright("sigmoid"))\[ z \] thin \( 1 + z − class("normal", upright("sigmoid"))\[ z \] thin z \)
$

The outputs are #emph[scores];#", one for each possible answer. The loss turns them into probabilities, ";$bold(upright(p)) = class("normal", upright("softmax"))\[ bold(upright(y)) \]$#".";

=== deep, cross_entropy, matrix
$
  ℓ_(i) & = class("normal", −) sum_(j = 1)^(2) y_(i j) thin class("normal", upright("log"))\[ p_(j) \] \
  frac(∂ ℓ_(i), ∂ y_(j)) & = sum_(k = 1)^(2) frac(∂ ℓ_(i), ∂ p_(k)) frac(∂ p_(k), ∂ y_(j)) \
  & = sum_(k = 1)^(2) lr(\( class("normal", −) frac(y_(i k), p_(k)) p_(k) \( bb(I) \[ j = k \] − p_(j) \) \)) \
  & = p_(j) thin sum_(k = 1)^(2) y_(i k) − y_(i j) \
  & = p_(j) − y_(i j) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ y_(1)); frac(∂ ℓ_(i), ∂ y_(2))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, p_(1); p_(2)) − mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, y_(i 1); y_(i 2)) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ β_(1)^(\( 3 \))); frac(∂ ℓ_(i), ∂ β_(2)^(\( 3 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ y_(1)); frac(∂ ℓ_(i), ∂ y_(2))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ Ω_(1 1)^(\( 3 \))), frac(∂ ℓ_(i), ∂ Ω_(1 2)^(\( 3 \))); frac(∂ ℓ_(i), ∂ Ω_(2 1)^(\( 3 \))), frac(∂ ℓ_(i), ∂ Ω_(2 2)^(\( 3 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ y_(1)); frac(∂ ℓ_(i), ∂ y_(2))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h_(1)^(\( 3 \)), h_(2)^(\( 3 \))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, class("normal", upright("SiLU"))' \[ f_(1)^(\( 2 \)) \]; class("normal", upright("SiLU"))' \[ f_(2)^(\( 2 \)) \]) \
  & quad class("normal", zws) ⊙ lr(\( mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, Ω_(1 1)^(\( 3 \)), Ω_(2 1)^(\( 3 \)); Ω_(1 2)^(\( 3 \)), Ω_(2 2)^(\( 3 \))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ y_(1)); frac(∂ ℓ_(i), ∂ y_(2))) \)) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ β_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ β_(2)^(\( 2 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \)))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ Ω_(1 1)^(\( 2 \))), frac(∂ ℓ_(i), ∂ Ω_(1 2)^(\( 2 \))), frac(∂ ℓ_(i), ∂ Ω_(1 3)^(\( 2 \))); frac(∂ ℓ_(i), ∂ Ω_(2 1)^(\( 2 \))), frac(∂ ℓ_(i), ∂ Ω_(2 2)^(\( 2 \))), frac(∂ ℓ_(i), ∂ Ω_(2 3)^(\( 2 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \)))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h_(1)^(\( 2 \)), h_(2)^(\( 2 \)), h_(3)^(\( 2 \))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))); frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, Ω_(1 1)^(\( 2 \)), Ω_(2 1)^(\( 2 \)); Ω_(1 2)^(\( 2 \)), Ω_(2 2)^(\( 2 \)); Ω_(1 3)^(\( 2 \)), Ω_(2 3)^(\( 2 \))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \)))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(3)^(\( 1 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h_(1)^(\( 2 \)); h_(2)^(\( 2 \)); h_(3)^(\( 2 \))) ⊙ mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))); frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \)))) \
  & quad class("normal", zws) − lr(\( mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h_(1)^(\( 2 \)); h_(2)^(\( 2 \)); h_(3)^(\( 2 \))) dot.op mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))); frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))); frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \)))) \)) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h_(1)^(\( 2 \)); h_(2)^(\( 2 \)); h_(3)^(\( 2 \))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ β_(1)^(\( 1 \))); frac(∂ ℓ_(i), ∂ β_(2)^(\( 1 \))); frac(∂ ℓ_(i), ∂ β_(3)^(\( 1 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(3)^(\( 1 \)))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ Ω_(1 1)^(\( 1 \))), frac(∂ ℓ_(i), ∂ Ω_(1 2)^(\( 1 \))); frac(∂ ℓ_(i), ∂ Ω_(2 1)^(\( 1 \))), frac(∂ ℓ_(i), ∂ Ω_(2 2)^(\( 1 \))); frac(∂ ℓ_(i), ∂ Ω_(3 1)^(\( 1 \))), frac(∂ ℓ_(i), ∂ Ω_(3 2)^(\( 1 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(3)^(\( 1 \)))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, h_(1)^(\( 1 \)), h_(2)^(\( 1 \))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 0 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 0 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, class("normal", upright("ELU"))' \[ f_(1)^(\( 0 \)) \]; class("normal", upright("ELU"))' \[ f_(2)^(\( 0 \)) \]) \
  & quad class("normal", zws) ⊙ stretch(\(, size: #5.2em) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, Ω_(1 1)^(\( 1 \)), Ω_(2 1)^(\( 1 \)), Ω_(3 1)^(\( 1 \)); Ω_(1 2)^(\( 1 \)), Ω_(2 2)^(\( 1 \)), Ω_(3 2)^(\( 1 \))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 1 \))); frac(∂ ℓ_(i), ∂ f_(3)^(\( 1 \)))) stretch(\), size: #5.2em) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ β_(1)^(\( 0 \))); frac(∂ ℓ_(i), ∂ β_(2)^(\( 0 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 0 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 0 \)))) \
  mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ Ω_(1 \, 1)^(\( 0 \))), ⋯, frac(∂ ℓ_(i), ∂ Ω_(1 \, 12)^(\( 0 \))); frac(∂ ℓ_(i), ∂ Ω_(2 \, 1)^(\( 0 \))), ⋯, frac(∂ ℓ_(i), ∂ Ω_(2 \, 12)^(\( 0 \)))) & = mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, frac(∂ ℓ_(i), ∂ f_(1)^(\( 0 \))); frac(∂ ℓ_(i), ∂ f_(2)^(\( 0 \)))) mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, x_(1), ⋯, x_(12)) \
  class("normal", upright("ELU"))' \[ z \] & = cases(gap: #0.45em, e^(z) & quad #text("if ");z < 0, 1 & quad #text("if ");z ≥ 0) \
  class("normal", upright("SiLU"))' \[ z \] & = class("normal", upright("sigmoid"))\[ z \] thin \( 1 + z − class("normal", upright("sigmoid"))\[ z \] thin z \)
$

The outputs are #emph[scores];#", one for each possible answer. The loss turns them into probabilities, ";$bold(upright(p)) = class("normal", upright("softmax"))\[ bold(upright(y)) \]$#".";

=== deep, cross_entropy, compact
$
  ℓ_(i) & = class("normal", −) sum_(j = 1)^(2) y_(i j) thin class("normal", upright("log"))\[ p_(j) \] \
  frac(∂ ℓ_(i), ∂ y_(j)) & = sum_(k = 1)^(2) frac(∂ ℓ_(i), ∂ p_(k)) frac(∂ p_(k), ∂ y_(j)) \
  & = sum_(k = 1)^(2) lr(\( class("normal", −) frac(y_(i k), p_(k)) p_(k) \( bb(I) \[ j = k \] − p_(j) \) \)) \
  & = p_(j) thin sum_(k = 1)^(2) y_(i k) − y_(i j) \
  & = p_(j) − y_(i j) \
  frac(∂ ℓ_(i), ∂ bold(upright(y))) & = bold(upright(p)) − bold(upright(y))_(i) \
  frac(∂ ℓ_(i), ∂ bold(β)_(3)) & = frac(∂ ℓ_(i), ∂ bold(upright(y))) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(3)) & = frac(∂ ℓ_(i), ∂ bold(upright(y))) bold(upright(h))_(3)^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(2)) & = class("normal", upright("SiLU"))' \[ bold(upright(f))_(2) \] ⊙ lr(\( bold(Ω)_(3)^(top) frac(∂ ℓ_(i), ∂ bold(upright(y))) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(2)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(2)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(2)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(2)) bold(upright(h))_(2)^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(h))_(2)) & = bold(Ω)_(2)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(2)) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(1)) & = bold(upright(h))_(2) ⊙ frac(∂ ℓ_(i), ∂ bold(upright(h))_(2)) − lr(\( bold(upright(h))_(2) dot.op frac(∂ ℓ_(i), ∂ bold(upright(h))_(2)) \)) bold(upright(h))_(2) \
  frac(∂ ℓ_(i), ∂ bold(β)_(1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(1)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(1)) bold(upright(h))_(1)^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) & = class("normal", upright("ELU"))' \[ bold(upright(f))_(0) \] ⊙ lr(\( bold(Ω)_(1)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(1)) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) bold(upright(x))^(top) \
  class("normal", upright("ELU"))' \[ z \] & = cases(gap: #0.45em, e^(z) & quad #text("if ");z < 0, 1 & quad #text("if ");z ≥ 0) \
  class("normal", upright("SiLU"))' \[ z \] & = class("normal", upright("sigmoid"))\[ z \] thin \( 1 + z − class("normal", upright("sigmoid"))\[ z \] thin z \)
$

The outputs are #emph[scores];#", one for each possible answer. The loss turns them into probabilities, ";$bold(upright(p)) = class("normal", upright("softmax"))\[ bold(upright(y)) \]$#".";

=== deep, cross_entropy, general
$
  ℓ_(i) & = class("normal", −) sum_(j = 1)^(D_(K + 1)) y_(i j) thin class("normal", upright("log"))\[ p_(j) \] \
  frac(∂ ℓ_(i), ∂ y_(j)) & = sum_(k = 1)^(D_(K + 1)) frac(∂ ℓ_(i), ∂ p_(k)) frac(∂ p_(k), ∂ y_(j)) \
  & = sum_(k = 1)^(D_(K + 1)) lr(\( class("normal", −) frac(y_(i k), p_(k)) p_(k) \( bb(I) \[ j = k \] − p_(j) \) \)) \
  & = p_(j) thin sum_(k = 1)^(D_(K + 1)) y_(i k) − y_(i j) \
  & = p_(j) − y_(i j) \
  frac(∂ ℓ_(i), ∂ bold(upright(y))) & = bold(upright(p)) − bold(upright(y))_(i) \
  frac(∂ ℓ_(i), ∂ bold(β)_(K)) & = frac(∂ ℓ_(i), ∂ bold(upright(y))) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(K)) & = frac(∂ ℓ_(i), ∂ bold(upright(y))) bold(upright(h))_(K)^(top) \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) & = bold(upright(a))'_(K) \[ bold(upright(f))_(K class("normal", −) 1) \] ⊙ lr(\( bold(Ω)_(K)^(top) frac(∂ ℓ_(i), ∂ bold(upright(y))) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(K class("normal", −) 1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(K class("normal", −) 1)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(K class("normal", −) 1)) bold(upright(h))_(K class("normal", −) 1)^(top) \
  & thick thick ⋮ \
  frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) & = bold(upright(a))'_(1) \[ bold(upright(f))_(0) \] ⊙ lr(\( bold(Ω)_(1)^(top) frac(∂ ℓ_(i), ∂ bold(upright(f))_(1)) \)) \
  frac(∂ ℓ_(i), ∂ bold(β)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) \
  frac(∂ ℓ_(i), ∂ bold(Ω)_(0)) & = frac(∂ ℓ_(i), ∂ bold(upright(f))_(0)) bold(upright(x))^(top)
$

The outputs are #emph[scores];#", one for each possible answer. The loss turns them into probabilities, ";$bold(upright(p)) = class("normal", upright("softmax"))\[ bold(upright(y)) \]$#".";

=== deep, cross_entropy, one weight
$
  frac(∂ ℓ_(i), ∂ Ω_(1 \, 1)^(\( 0 \))) & = frac(∂ ℓ_(i), ∂ f_(1)^(\( 0 \))) x_(1) \
  frac(∂ ℓ_(i), ∂ f_(1)^(\( 0 \))) & = class("normal", upright("ELU"))' \[ f_(1)^(\( 0 \)) \] thin lr(\( Ω_(1 1)^(\( 1 \)) frac(∂ ℓ_(i), ∂ f_(1)^(\( 1 \))) + Ω_(2 1)^(\( 1 \)) frac(∂ ℓ_(i), ∂ f_(2)^(\( 1 \))) + Ω_(3 1)^(\( 1 \)) frac(∂ ℓ_(i), ∂ f_(3)^(\( 1 \))) \)) \
  frac(∂ ℓ_(i), ∂ f_(1)^(\( 1 \))) & = h_(1)^(\( 2 \)) lr(\( frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))) − lr(\( h_(1)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))) + h_(2)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))) + h_(3)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \))) \)) \)) \
  frac(∂ ℓ_(i), ∂ f_(2)^(\( 1 \))) & = h_(2)^(\( 2 \)) lr(\( frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))) − lr(\( h_(1)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))) + h_(2)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))) + h_(3)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \))) \)) \)) \
  frac(∂ ℓ_(i), ∂ f_(3)^(\( 1 \))) & = h_(3)^(\( 2 \)) lr(\( frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \))) − lr(\( h_(1)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))) + h_(2)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))) + h_(3)^(\( 2 \)) frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \))) \)) \)) \
  frac(∂ ℓ_(i), ∂ h_(1)^(\( 2 \))) & = Ω_(1 1)^(\( 2 \)) frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))) + Ω_(2 1)^(\( 2 \)) frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \))) \
  frac(∂ ℓ_(i), ∂ h_(2)^(\( 2 \))) & = Ω_(1 2)^(\( 2 \)) frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))) + Ω_(2 2)^(\( 2 \)) frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \))) \
  frac(∂ ℓ_(i), ∂ h_(3)^(\( 2 \))) & = Ω_(1 3)^(\( 2 \)) frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))) + Ω_(2 3)^(\( 2 \)) frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \))) \
  frac(∂ ℓ_(i), ∂ f_(1)^(\( 2 \))) & = class("normal", upright("SiLU"))' \[ f_(1)^(\( 2 \)) \] thin lr(\( Ω_(1 1)^(\( 3 \)) frac(∂ ℓ_(i), ∂ y_(1)) + Ω_(2 1)^(\( 3 \)) frac(∂ ℓ_(i), ∂ y_(2)) \)) \
  frac(∂ ℓ_(i), ∂ f_(2)^(\( 2 \))) & = class("normal", upright("SiLU"))' \[ f_(2)^(\( 2 \)) \] thin lr(\( Ω_(1 2)^(\( 3 \)) frac(∂ ℓ_(i), ∂ y_(1)) + Ω_(2 2)^(\( 3 \)) frac(∂ ℓ_(i), ∂ y_(2)) \)) \
  frac(∂ ℓ_(i), ∂ y_(1)) & = p_(1) − y_(i 1) \
  frac(∂ ℓ_(i), ∂ y_(2)) & = p_(2) − y_(i 2)
$

#block(breakable: false, width: 100%)[$
  class("normal", upright("ELU"))' \[ z \] & = cases(gap: #0.45em, e^(z) & quad #text("if ");z < 0, 1 & quad #text("if ");z ≥ 0) \
  class("normal", upright("SiLU"))' \[ z \] & = class("normal", upright("sigmoid"))\[ z \] thin \( 1 + z − class("normal", upright("sigmoid"))\[ z \] thin z \)
$]

The outputs are #emph[scores];#", one for each possible answer. The loss turns them into probabilities, ";$bold(upright(p)) = class("normal", upright("softmax"))\[ bold(upright(y)) \]$#".";

