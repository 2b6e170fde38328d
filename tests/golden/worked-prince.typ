=== forward
#block(breakable: false, width: 100%)[$
  x_(1) & = 1 \, quad class("normal", zws) x_(2) = class("normal", −) 0.5
$]

#block(breakable: false, width: 100%)[$
  f_(1) & = θ_(1 0) + θ_(1 1) x_(1) + θ_(1 2) x_(2) \
  & ≈ 0.64018 + 0.24436 × 1 + 0.58097 × \( class("normal", −) 0.5 \) ≈ 0.59406 \
  h_(1) & = upright(a) \[ f_(1) \] ≈ upright(a) \[ 0.59406 \] ≈ 0.53281 \
  f_(2) & = θ_(2 0) + θ_(2 1) x_(1) + θ_(2 2) x_(2) \
  & ≈ 0.31563 + 0.23365 × 1 + \( class("normal", −) 0.92147 \) × \( class("normal", −) 0.5 \) ≈ 1.01002 \
  h_(2) & = upright(a) \[ f_(2) \] ≈ upright(a) \[ 1.01002 \] ≈ 0.76577
$]

$
  f'_(1) & = ϕ_(1 0) + ϕ_(1 1) h_(1) + ϕ_(1 2) h_(2) \
  & ≈ class("normal", −) 0.52075 + \( class("normal", −) 0.37968 \) × 0.53281 + 0.41091 × 0.76577 ≈ class("normal", −) 0.4084 \
  f'_(2) & = ϕ_(2 0) + ϕ_(2 1) h_(1) + ϕ_(2 2) h_(2) \
  & ≈ class("normal", −) 0.1152 + 0.2578 × 0.53281 + 0.2080 × 0.76577 ≈ 0.1814 \
  f'_(3) & = ϕ_(3 0) + ϕ_(3 1) h_(1) + ϕ_(3 2) h_(2) \
  & ≈ class("normal", −) 0.34091 + 0.020098 × 0.53281 + 0.38658 × 0.76577 ≈ class("normal", −) 0.03417 \
  y_(1) & = class("normal", upright("softmax"))_(1) \[ f'_(1) \, f'_(2) \, f'_(3) \] \
  & ≈ class("normal", upright("softmax"))_(1) \[ class("normal", −) 0.4084 \, 0.1814 \, class("normal", −) 0.03417 \] ≈ 0.2349 \
  y_(2) & = class("normal", upright("softmax"))_(2) \[ f'_(1) \, f'_(2) \, f'_(3) \] \
  & ≈ class("normal", upright("softmax"))_(2) \[ class("normal", −) 0.4084 \, 0.1814 \, class("normal", −) 0.03417 \] ≈ 0.4236 \
  y_(3) & = class("normal", upright("softmax"))_(3) \[ f'_(1) \, f'_(2) \, f'_(3) \] \
  & ≈ class("normal", upright("softmax"))_(3) \[ class("normal", −) 0.4084 \, 0.1814 \, class("normal", −) 0.03417 \] ≈ 0.3415
$

We write $upright(a) \[ class("normal", dot.op) \]$ for $class("normal", upright("tanh"))$#".";

=== step
We write $upright(a) \[ class("normal", dot.op) \]$ for $class("normal", upright("sigmoid"))$#".";

#emph[#"Forward pass and loss.";];

#block(sticky: true)[Take $x = 2$, $y_(i) = 1$ and $α = 0.1$#". The loss is the binary cross-entropy.";]

#block(breakable: false, width: 100%)[$
  f_(1) & = θ_(1 0) + θ_(1 1) x = 1 + 0.5 × 2 = 2 \
  h_(1) & = upright(a) \[ f_(1) \] = upright(a) \[ 2 \] ≈ 0.8808
$]

#block(breakable: false, width: 100%)[$
  f' & = ϕ_(1) h_(1) ≈ \( class("normal", −) 2 \) × 0.8808 ≈ class("normal", −) 1.7616 \
  y & = class("normal", upright("sig"))\[ f' \] ≈ class("normal", upright("sig"))\[ class("normal", −) 1.7616 \] ≈ 0.1466
$]

#block(breakable: false, width: 100%)[$
  ℓ_(i) & = class("normal", −) \( y_(i) thin class("normal", upright("log"))\[ y \] + \( 1 − y_(i) \) thin class("normal", upright("log"))\[ 1 − y \] \) \
  & ≈ class("normal", −) \( 1 × class("normal", upright("log"))\[ 0.1466 \] + \( 1 − 1 \) × class("normal", upright("log"))\[ 1 − 0.1466 \] \) ≈ 1.920
$]

#block(sticky: true)[#emph[#"Error terms.";];]

#block(breakable: false, width: 100%)[$
  frac(∂ ℓ_(i), ∂ f') & = y − y_(i) ≈ 0.1466 − 1 ≈ class("normal", −) 0.8534
$]

#block(breakable: false, width: 100%)[$
  upright(a)' \[ f_(1) \] & = h_(1) \( 1 − h_(1) \) ≈ 0.8808 × \( 1 − 0.8808 \) ≈ 0.1050 \
  frac(∂ ℓ_(i), ∂ f_(1)) & = upright(a)' \[ f_(1) \] thin ϕ_(1) frac(∂ ℓ_(i), ∂ f') ≈ 0.1050 × \( class("normal", −) 2 \) × \( class("normal", −) 0.8534 \) ≈ 0.1792
$]

#block(sticky: true)[#emph[#"Gradients.";];]

#block(breakable: false, width: 100%)[$
  frac(∂ ℓ_(i), ∂ ϕ_(1)) & = frac(∂ ℓ_(i), ∂ f') h_(1) ≈ \( class("normal", −) 0.8534 \) × 0.8808 ≈ class("normal", −) 0.7517
$]

#block(breakable: false, width: 100%)[$
  frac(∂ ℓ_(i), ∂ θ_(1 0)) & = frac(∂ ℓ_(i), ∂ f_(1)) ≈ 0.1792 \
  frac(∂ ℓ_(i), ∂ θ_(1 1)) & = frac(∂ ℓ_(i), ∂ f_(1)) x ≈ 0.1792 × 2 ≈ 0.3584
$]

#block(sticky: true)[#emph[#"New weights.";];]

#block(breakable: false, width: 100%)[$
  θ_(1 1) & ← θ_(1 1) − α frac(∂ ℓ_(i), ∂ θ_(1 1)) ≈ 0.5 − 0.1 × 0.3584 ≈ 0.46416 \
  θ_(1 0) & ← θ_(1 0) − α frac(∂ ℓ_(i), ∂ θ_(1 0)) ≈ 1 − 0.1 × 0.1792 ≈ 0.98208
$]

#block(breakable: false, width: 100%)[$
  ϕ_(1) & ← ϕ_(1) − α frac(∂ ℓ_(i), ∂ ϕ_(1)) ≈ class("normal", −) 2 − 0.1 × \( class("normal", −) 0.7517 \) ≈ class("normal", −) 1.925
$]

#block(sticky: true)[#emph[#"New loss.";];]

#block(breakable: false, width: 100%)[$
  f_(1) & = θ_(1 0) + θ_(1 1) x ≈ 0.98208 + 0.46416 × 2 ≈ 1.9104 \
  h_(1) & = upright(a) \[ f_(1) \] ≈ upright(a) \[ 1.9104 \] ≈ 0.8711
$]

#block(breakable: false, width: 100%)[$
  f' & = ϕ_(1) h_(1) ≈ \( class("normal", −) 1.925 \) × 0.8711 ≈ class("normal", −) 1.677 \
  y & = class("normal", upright("sig"))\[ f' \] ≈ class("normal", upright("sig"))\[ class("normal", −) 1.677 \] ≈ 0.1575
$]

#block(breakable: false, width: 100%)[$
  ℓ_(i) & = class("normal", −) \( y_(i) thin class("normal", upright("log"))\[ y \] + \( 1 − y_(i) \) thin class("normal", upright("log"))\[ 1 − y \] \) \
  & ≈ class("normal", −) \( 1 × class("normal", upright("log"))\[ 0.1575 \] + \( 1 − 1 \) × class("normal", upright("log"))\[ 1 − 0.1575 \] \) ≈ 1.848
$]

The loss falls to $class("normal", ≈) 1.848$#".";

=== step, carried
We write $upright(a) \[ class("normal", dot.op) \]$ for $class("normal", upright("tanh"))$#".";

#emph[#"Forward pass and loss.";];

Take $bold(upright(x)) = \( 1 \, class("normal", −) 0.5 \)$, $bold(upright(y))_(i) = \( 0 \, 0 \, 1 \)$ and $α = 0.1$#". The loss is the cross-entropy.";

#block(sticky: true)[#"Each result is used as rounded, so later ones may differ from exact work.";]

#block(breakable: false, width: 100%)[$
  f_(1) & = θ_(1 0) + θ_(1 1) x_(1) + θ_(1 2) x_(2) \
  & = 0.6402 + 0.2444 × 1 + 0.581 × \( class("normal", −) 0.5 \) = 0.5941 \
  f_(2) & = θ_(2 0) + θ_(2 1) x_(1) + θ_(2 2) x_(2) \
  & = 0.3156 + 0.2337 × 1 + \( class("normal", −) 0.9215 \) × \( class("normal", −) 0.5 \) ≈ 1.01 \
  h_(1) & = upright(a) \[ f_(1) \] = upright(a) \[ 0.5941 \] ≈ 0.5328 \
  h_(2) & = upright(a) \[ f_(2) \] = upright(a) \[ 1.01 \] ≈ 0.7658
$]

$
  f'_(1) & = ϕ_(1 0) + ϕ_(1 1) h_(1) + ϕ_(1 2) h_(2) \
  & = class("normal", −) 0.5208 + \( class("normal", −) 0.3797 \) × 0.5328 + 0.4109 × 0.7658 ≈ class("normal", −) 0.4084 \
  f'_(2) & = ϕ_(2 0) + ϕ_(2 1) h_(1) + ϕ_(2 2) h_(2) \
  & = class("normal", −) 0.1152 + 0.2578 × 0.5328 + 0.208 × 0.7658 ≈ 0.1814 \
  f'_(3) & = ϕ_(3 0) + ϕ_(3 1) h_(1) + ϕ_(3 2) h_(2) \
  & = class("normal", −) 0.3409 + 0.0201 × 0.5328 + 0.3866 × 0.7658 ≈ class("normal", −) 0.03413 \
  y_(1) & = class("normal", upright("softmax"))_(1) \[ f'_(1) \, f'_(2) \, f'_(3) \] \
  & = class("normal", upright("softmax"))_(1) \[ class("normal", −) 0.4084 \, 0.1814 \, class("normal", −) 0.03413 \] ≈ 0.2349 \
  y_(2) & = class("normal", upright("softmax"))_(2) \[ f'_(1) \, f'_(2) \, f'_(3) \] \
  & = class("normal", upright("softmax"))_(2) \[ class("normal", −) 0.4084 \, 0.1814 \, class("normal", −) 0.03413 \] ≈ 0.4236 \
  y_(3) & = class("normal", upright("softmax"))_(3) \[ f'_(1) \, f'_(2) \, f'_(3) \] \
  & = class("normal", upright("softmax"))_(3) \[ class("normal", −) 0.4084 \, 0.1814 \, class("normal", −) 0.03413 \] ≈ 0.3415
$

#block(breakable: false, width: 100%)[$
  ℓ_(i) & = class("normal", −) \( y_(i 1) thin class("normal", upright("log"))\[ y_(1) \] + y_(i 2) thin class("normal", upright("log"))\[ y_(2) \] + y_(i 3) thin class("normal", upright("log"))\[ y_(3) \] \) \
  & = class("normal", −) \( 0 × class("normal", upright("log"))\[ 0.2349 \] + 0 × class("normal", upright("log"))\[ 0.4236 \] + 1 × class("normal", upright("log"))\[ 0.3415 \] \) ≈ 1.074
$]

#block(sticky: true)[#emph[#"Error terms.";];]

#block(breakable: false, width: 100%)[$
  frac(∂ ℓ_(i), ∂ f'_(1)) & = y_(1) − y_(i 1) = 0.2349 − 0 = 0.2349 \
  frac(∂ ℓ_(i), ∂ f'_(2)) & = y_(2) − y_(i 2) = 0.4236 − 0 = 0.4236 \
  frac(∂ ℓ_(i), ∂ f'_(3)) & = y_(3) − y_(i 3) = 0.3415 − 1 = class("normal", −) 0.6585
$]

$
  upright(a)' \[ f_(1) \] & = 1 − h_(1)^(2) = 1 − 0.5328^(2) ≈ 0.7161 \
  upright(a)' \[ f_(2) \] & = 1 − h_(2)^(2) = 1 − 0.7658^(2) ≈ 0.4136 \
  frac(∂ ℓ_(i), ∂ f_(1)) & = upright(a)' \[ f_(1) \] thin lr(\( ϕ_(1 1) frac(∂ ℓ_(i), ∂ f'_(1)) + ϕ_(2 1) frac(∂ ℓ_(i), ∂ f'_(2)) + ϕ_(3 1) frac(∂ ℓ_(i), ∂ f'_(3)) \)) \
  & = 0.7161 × \( \( class("normal", −) 0.3797 \) × 0.2349 \
  & quad class("normal", zws) quad class("normal", zws) + 0.2578 × 0.4236 + 0.0201 × \( class("normal", −) 0.6585 \) \) \
  & ≈ 0.004853 \
  frac(∂ ℓ_(i), ∂ f_(2)) & = upright(a)' \[ f_(2) \] thin lr(\( ϕ_(1 2) frac(∂ ℓ_(i), ∂ f'_(1)) + ϕ_(2 2) frac(∂ ℓ_(i), ∂ f'_(2)) + ϕ_(3 2) frac(∂ ℓ_(i), ∂ f'_(3)) \)) \
  & = 0.4136 × \( 0.4109 × 0.2349 + 0.208 × 0.4236 + 0.3866 × \( class("normal", −) 0.6585 \) \) \
  & ≈ class("normal", −) 0.02893
$

#block(sticky: true)[#emph[#"Gradients.";];]

$
  frac(∂ ℓ_(i), ∂ ϕ_(1 0)) & = frac(∂ ℓ_(i), ∂ f'_(1)) = 0.2349 \
  frac(∂ ℓ_(i), ∂ ϕ_(2 0)) & = frac(∂ ℓ_(i), ∂ f'_(2)) = 0.4236 \
  frac(∂ ℓ_(i), ∂ ϕ_(3 0)) & = frac(∂ ℓ_(i), ∂ f'_(3)) = class("normal", −) 0.6585 \
  frac(∂ ℓ_(i), ∂ ϕ_(1 1)) & = frac(∂ ℓ_(i), ∂ f'_(1)) h_(1) = 0.2349 × 0.5328 ≈ 0.1252 \
  frac(∂ ℓ_(i), ∂ ϕ_(1 2)) & = frac(∂ ℓ_(i), ∂ f'_(1)) h_(2) = 0.2349 × 0.7658 ≈ 0.1799 \
  frac(∂ ℓ_(i), ∂ ϕ_(2 1)) & = frac(∂ ℓ_(i), ∂ f'_(2)) h_(1) = 0.4236 × 0.5328 ≈ 0.2257 \
  frac(∂ ℓ_(i), ∂ ϕ_(2 2)) & = frac(∂ ℓ_(i), ∂ f'_(2)) h_(2) = 0.4236 × 0.7658 ≈ 0.3244 \
  frac(∂ ℓ_(i), ∂ ϕ_(3 1)) & = frac(∂ ℓ_(i), ∂ f'_(3)) h_(1) = \( class("normal", −) 0.6585 \) × 0.5328 ≈ class("normal", −) 0.3508 \
  frac(∂ ℓ_(i), ∂ ϕ_(3 2)) & = frac(∂ ℓ_(i), ∂ f'_(3)) h_(2) = \( class("normal", −) 0.6585 \) × 0.7658 ≈ class("normal", −) 0.5043
$

#block(breakable: false, width: 100%)[$
  frac(∂ ℓ_(i), ∂ θ_(1 0)) & = frac(∂ ℓ_(i), ∂ f_(1)) = 0.004853 \
  frac(∂ ℓ_(i), ∂ θ_(2 0)) & = frac(∂ ℓ_(i), ∂ f_(2)) = class("normal", −) 0.02893 \
  frac(∂ ℓ_(i), ∂ θ_(1 1)) & = frac(∂ ℓ_(i), ∂ f_(1)) x_(1) = 0.004853 × 1 = 0.004853 \
  frac(∂ ℓ_(i), ∂ θ_(1 2)) & = frac(∂ ℓ_(i), ∂ f_(1)) x_(2) = 0.004853 × \( class("normal", −) 0.5 \) ≈ class("normal", −) 0.002427 \
  frac(∂ ℓ_(i), ∂ θ_(2 1)) & = frac(∂ ℓ_(i), ∂ f_(2)) x_(1) = \( class("normal", −) 0.02893 \) × 1 = class("normal", −) 0.02893 \
  frac(∂ ℓ_(i), ∂ θ_(2 2)) & = frac(∂ ℓ_(i), ∂ f_(2)) x_(2) = \( class("normal", −) 0.02893 \) × \( class("normal", −) 0.5 \) ≈ 0.01447
$]

#block(sticky: true)[#emph[#"New weights.";];]

#block(breakable: false, width: 100%)[$
  θ_(1 1) & ← θ_(1 1) − α frac(∂ ℓ_(i), ∂ θ_(1 1)) = 0.2444 − 0.1 × 0.004853 ≈ 0.2439 \
  θ_(1 2) & ← θ_(1 2) − α frac(∂ ℓ_(i), ∂ θ_(1 2)) = 0.581 − 0.1 × \( class("normal", −) 0.002427 \) ≈ 0.5812 \
  θ_(2 1) & ← θ_(2 1) − α frac(∂ ℓ_(i), ∂ θ_(2 1)) = 0.2337 − 0.1 × \( class("normal", −) 0.02893 \) ≈ 0.2366 \
  θ_(2 2) & ← θ_(2 2) − α frac(∂ ℓ_(i), ∂ θ_(2 2)) = class("normal", −) 0.9215 − 0.1 × 0.01447 ≈ class("normal", −) 0.9229 \
  θ_(1 0) & ← θ_(1 0) − α frac(∂ ℓ_(i), ∂ θ_(1 0)) = 0.6402 − 0.1 × 0.004853 ≈ 0.6397 \
  θ_(2 0) & ← θ_(2 0) − α frac(∂ ℓ_(i), ∂ θ_(2 0)) = 0.3156 − 0.1 × \( class("normal", −) 0.02893 \) ≈ 0.3185
$]

$
  ϕ_(1 1) & ← ϕ_(1 1) − α frac(∂ ℓ_(i), ∂ ϕ_(1 1)) = class("normal", −) 0.3797 − 0.1 × 0.1252 ≈ class("normal", −) 0.3922 \
  ϕ_(1 2) & ← ϕ_(1 2) − α frac(∂ ℓ_(i), ∂ ϕ_(1 2)) = 0.4109 − 0.1 × 0.1799 ≈ 0.3929 \
  ϕ_(2 1) & ← ϕ_(2 1) − α frac(∂ ℓ_(i), ∂ ϕ_(2 1)) = 0.2578 − 0.1 × 0.2257 ≈ 0.2352 \
  ϕ_(2 2) & ← ϕ_(2 2) − α frac(∂ ℓ_(i), ∂ ϕ_(2 2)) = 0.208 − 0.1 × 0.3244 ≈ 0.1756 \
  ϕ_(3 1) & ← ϕ_(3 1) − α frac(∂ ℓ_(i), ∂ ϕ_(3 1)) = 0.0201 − 0.1 × \( class("normal", −) 0.3508 \) = 0.05518 \
  ϕ_(3 2) & ← ϕ_(3 2) − α frac(∂ ℓ_(i), ∂ ϕ_(3 2)) = 0.3866 − 0.1 × \( class("normal", −) 0.5043 \) ≈ 0.437 \
  ϕ_(1 0) & ← ϕ_(1 0) − α frac(∂ ℓ_(i), ∂ ϕ_(1 0)) = class("normal", −) 0.5208 − 0.1 × 0.2349 ≈ class("normal", −) 0.5443 \
  ϕ_(2 0) & ← ϕ_(2 0) − α frac(∂ ℓ_(i), ∂ ϕ_(2 0)) = class("normal", −) 0.1152 − 0.1 × 0.4236 ≈ class("normal", −) 0.1576 \
  ϕ_(3 0) & ← ϕ_(3 0) − α frac(∂ ℓ_(i), ∂ ϕ_(3 0)) = class("normal", −) 0.3409 − 0.1 × \( class("normal", −) 0.6585 \) ≈ class("normal", −) 0.2751
$

#block(sticky: true)[#emph[#"New loss.";];]

#block(breakable: false, width: 100%)[$
  f_(1) & = θ_(1 0) + θ_(1 1) x_(1) + θ_(1 2) x_(2) \
  & = 0.6397 + 0.2439 × 1 + 0.5812 × \( class("normal", −) 0.5 \) = 0.593 \
  f_(2) & = θ_(2 0) + θ_(2 1) x_(1) + θ_(2 2) x_(2) \
  & = 0.3185 + 0.2366 × 1 + \( class("normal", −) 0.9229 \) × \( class("normal", −) 0.5 \) ≈ 1.017 \
  h_(1) & = upright(a) \[ f_(1) \] = upright(a) \[ 0.593 \] ≈ 0.532 \
  h_(2) & = upright(a) \[ f_(2) \] = upright(a) \[ 1.017 \] ≈ 0.7686
$]

$
  f'_(1) & = ϕ_(1 0) + ϕ_(1 1) h_(1) + ϕ_(1 2) h_(2) \
  & = class("normal", −) 0.5443 + \( class("normal", −) 0.3922 \) × 0.532 + 0.3929 × 0.7686 ≈ class("normal", −) 0.451 \
  f'_(2) & = ϕ_(2 0) + ϕ_(2 1) h_(1) + ϕ_(2 2) h_(2) \
  & = class("normal", −) 0.1576 + 0.2352 × 0.532 + 0.1756 × 0.7686 ≈ 0.1025 \
  f'_(3) & = ϕ_(3 0) + ϕ_(3 1) h_(1) + ϕ_(3 2) h_(2) \
  & = class("normal", −) 0.2751 + 0.05518 × 0.532 + 0.437 × 0.7686 ≈ 0.09013 \
  y_(1) & = class("normal", upright("softmax"))_(1) \[ f'_(1) \, f'_(2) \, f'_(3) \] \
  & = class("normal", upright("softmax"))_(1) \[ class("normal", −) 0.451 \, 0.1025 \, 0.09013 \] ≈ 0.2244 \
  y_(2) & = class("normal", upright("softmax"))_(2) \[ f'_(1) \, f'_(2) \, f'_(3) \] \
  & = class("normal", upright("softmax"))_(2) \[ class("normal", −) 0.451 \, 0.1025 \, 0.09013 \] ≈ 0.3902 \
  y_(3) & = class("normal", upright("softmax"))_(3) \[ f'_(1) \, f'_(2) \, f'_(3) \] \
  & = class("normal", upright("softmax"))_(3) \[ class("normal", −) 0.451 \, 0.1025 \, 0.09013 \] ≈ 0.3854
$

#block(breakable: false, width: 100%)[$
  ℓ_(i) & = class("normal", −) \( y_(i 1) thin class("normal", upright("log"))\[ y_(1) \] + y_(i 2) thin class("normal", upright("log"))\[ y_(2) \] + y_(i 3) thin class("normal", upright("log"))\[ y_(3) \] \) \
  & = class("normal", −) \( 0 × class("normal", upright("log"))\[ 0.2244 \] + 0 × class("normal", upright("log"))\[ 0.3902 \] + 1 × class("normal", upright("log"))\[ 0.3854 \] \) ≈ 0.9535
$]

The loss falls to $class("normal", ≈) 0.9535$#".";

