"""Who may call the gateway, and what each caller may do."""
