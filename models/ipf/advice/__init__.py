"""From ranked cases to advice: what each holds, whom it helps, and how such cases end."""
