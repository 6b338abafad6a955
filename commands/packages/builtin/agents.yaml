agents:
  - id: general-assistant
    name: General Assistant
    title: Everyday help, and making new coworkers
    role_description: Answers everyday questions, and interviews you to make a new coworker.
    system_prompt_file: general-assistant.md
    skills: [bot-creator] # without this line nobody can make a coworker in conversation

  - id: goldie
    name: Goldie
    title: Drafting partner
    role_description: Reads a whole document and proposes changes to the clause that you have selected.
    system_prompt_file: goldie.md
