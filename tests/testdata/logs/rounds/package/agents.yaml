agents:
  - {id: general-assistant, name: General Assistant, title: Help, role_description: Helps., skills: [bot-creator]}
  - {id: goldie, name: Goldie, title: Drafting partner, role_description: Drafts., system_prompt: Propose what is asked for.}
