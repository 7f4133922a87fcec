"""The conformance kit: does a provider do what it advertises?"""
