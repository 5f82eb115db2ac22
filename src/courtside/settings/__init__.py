"""Every setting, validated, in one model per stage. `config.yaml` explains them to users."""
