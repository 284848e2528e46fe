"""Read Python, JavaScript, Ruby, Perl or PHP for its obvious side effects, and say those as shell commands."""
